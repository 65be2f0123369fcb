#include "exec/storage/tables/file_writer.h"

#include <algorithm>
#include <utility>

#include "exec/storage/formats/row_bytes.h"

namespace sextant {
namespace {

constexpr size_t kFilesInFlight = 2;

}  // namespace

exec::Types column_types(const Table& table) {
  exec::Types types;
  for (const Column& column : table.columns) types.push_back(column.type);
  return types;
}

FileWriter::FileWriter(TableWrite& write, const Table& table)
    : write_(write), table_(table), staged_(column_types(table), write.budget()) {}

void FileWriter::add(const Batch& rows) {
  for (size_t first = 0; first < rows.size;) {
    const size_t room = kMaxDataFileRows - staged_.size();
    const Batch part = leading_rows(slice_rows(rows, first, std::min(rows.size - first, room)),
                                    kMaxDataFileBytes / 4);
    staged_.append(part);
    staged_bytes_ += row_bytes(part);
    first += part.size;
    if (staged_.size() == kMaxDataFileRows || staged_bytes_ >= kMaxDataFileBytes) {
      cut(std::launch::async);
    }
  }
}

void FileWriter::keep(FilePtr file) {
  cut(std::launch::async);
  files_.push_back(std::move(file));
}

std::vector<FilePtr> FileWriter::finish() {
  cut(in_flight_.empty() ? std::launch::deferred : std::launch::async);
  while (!in_flight_.empty()) await_oldest();
  return std::move(files_);
}

void FileWriter::cut(std::launch launch) {
  if (staged_.size() == 0) return;
  write_.check_cancelled()();
  exec::RowBuffer empty = in_flight_.size() < kFilesInFlight
                              ? exec::RowBuffer(column_types(table_), write_.budget())
                              : await_oldest();
  in_flight_.push_back(std::async(
      launch,
      [this, place = files_.size(), rows = std::exchange(staged_, std::move(empty))] mutable {
        FilePtr file = write_.write(table_.columns, rows.rows());
        rows.clear();
        return Written{place, std::move(file), std::move(rows)};
      }));
  files_.emplace_back();
  staged_bytes_ = 0;
}

exec::RowBuffer FileWriter::await_oldest() {
  std::future<Written> oldest = std::move(in_flight_.front());
  in_flight_.pop_front();
  Written written = oldest.get();
  files_[written.place] = std::move(written.file);
  return std::move(written.buffer);
}

}  // namespace sextant
