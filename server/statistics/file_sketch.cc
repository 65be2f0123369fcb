#include "server/statistics/file_sketch.h"

#include <algorithm>
#include <deque>
#include <future>
#include <utility>

#include "statsstore/sketch/table_sketch.h"

namespace sextant::server {

namespace {

size_t bytes_of_texts(const Vector& values) {
  if (values.type().representation() != Representation::String) return 0;
  size_t bytes = 0;
  for_each_valid<StringRef>(values,
                            [&](size_t /*row*/, const StringRef& text) { bytes += text.size(); });
  return bytes;
}

// A copy of some consecutive rows of the files, with its columns in the table's order.
class Run {
 public:
  explicit Run(const Table& table) {
    for (const Column& column : table.columns) columns_.emplace_back(column.type);
  }

  size_t read(InputFiles& files, double most_rows) {
    constexpr double kEnoughValues = 100'000;
    constexpr size_t kEnoughTextBytes = size_t{2} << 20U;
    const double wanted = std::min(most_rows, kEnoughValues / static_cast<double>(columns_.size()));
    for (VectorBuffer& column : columns_) column.clear();
    size_t text_bytes = 0;
    for (size_ = 0; static_cast<double>(size_) < wanted && text_bytes < kEnoughTextBytes;) {
      const Batch* batch = files.next();
      if (batch == nullptr) break;
      size_ += batch->size;
      for (size_t i = 0; i < batch->columns.size(); ++i) {
        columns_[files.ordinals()[i]].append(batch->columns[i]);
        text_bytes += bytes_of_texts(batch->columns[i]);
      }
    }
    return size_;
  }

  Batch batch() const {
    Batch batch{.size = size_};
    for (const VectorBuffer& column : columns_) batch.columns.push_back(column.vector());
    return batch;
  }

 private:
  std::vector<VectorBuffer> columns_;
  size_t size_ = 0;
};

}  // namespace

TableStatistics sketch_files(InputFiles& files, const Table& table, double most_rows) {
  // Columns that the files lack are marked as opaque, so that the sketch skips them.
  Table readable = table;
  for (Column& column : readable.columns) column.type = kOpaque;
  for (const Ordinal i : files.ordinals()) readable.columns[i].type = table.columns[i].type;

  TableSketch sketch(readable);
  // Runs of rows are read ahead while earlier ones are sketched, in order. There are several, since
  // reading goes in bursts: a large page of Parquet is decompressed all at once.
  constexpr size_t kMostRuns = 6;
  std::deque<Run> runs;
  std::deque<std::shared_future<void>> sketching;
  double rows = 0;
  for (size_t turn = 0; rows < most_rows; ++turn) {
    if (turn < kMostRuns) {
      runs.emplace_back(readable);
    } else {
      sketching.front().get();
      sketching.pop_front();
    }
    Run& run = runs[turn % kMostRuns];
    const size_t count = run.read(files, most_rows - rows);
    if (count == 0) break;
    rows += static_cast<double>(count);
    auto earlier = sketching.empty() ? std::shared_future<void>() : sketching.back();
    sketching.emplace_back(
        std::async(std::launch::async, [&, earlier = std::move(earlier)] mutable {
          if (earlier.valid()) std::exchange(earlier, {}).get();
          sketch.add(run.batch());
        }));
  }
  if (!sketching.empty()) sketching.back().get();
  TableStatistics statistics = sketch.summary();
  statistics.bytes = static_cast<double>(files.total_bytes());
  return statistics;
}

}  // namespace sextant::server
