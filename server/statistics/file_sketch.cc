#include "server/statistics/file_sketch.h"

#include <algorithm>
#include <future>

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

// A copy of some rows, by the table's ordinals.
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
  // A sketch does not look at opaque columns, which is right for those that the files lack.
  Table readable = table;
  for (Column& column : readable.columns) column.type = kOpaque;
  for (const Ordinal i : files.ordinals()) readable.columns[i].type = table.columns[i].type;

  TableSketch sketch(readable);
  // Reading and sketching take about as long, so one run of rows is read while the last is
  // sketched.
  std::array runs{Run(readable), Run(readable)};
  std::future<void> sketching;
  double rows = 0;
  for (size_t turn = 0; rows < most_rows; turn ^= 1U) {
    const size_t count = runs[turn].read(files, most_rows - rows);
    if (sketching.valid()) sketching.get();
    if (count == 0) break;
    rows += static_cast<double>(count);
    sketching = std::async(std::launch::async, [&, turn] { sketch.add(runs[turn].batch()); });
  }
  if (sketching.valid()) sketching.get();
  TableStatistics statistics = sketch.summary();
  statistics.bytes = static_cast<double>(files.total_bytes());
  return statistics;
}

}  // namespace sextant::server
