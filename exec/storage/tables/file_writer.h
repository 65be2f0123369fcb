#pragma once

#include <cstddef>
#include <deque>
#include <future>
#include <vector>

#include "exec/data/row_buffer.h"
#include "exec/storage/tables/table_write.h"

namespace sextant {

// A file ends once its rows take this many bytes, as row_bytes() counts them, even if it has fewer
// than kMaxDataFileRows.
inline constexpr size_t kMaxDataFileBytes = size_t{128} << 20U;

exec::Types column_types(const Table& table);

// Cuts a stream of rows into data files, and encodes those that are full on other threads.
class FileWriter {
 public:
  // `write` and `table` must outlive this object.
  FileWriter(TableWrite& write, const Table& table);

  void add(const Batch& rows);
  // Appends an existing file to the result, unchanged, after the rows that were added so far.
  void keep(FilePtr file);
  std::vector<FilePtr> finish();

 private:
  struct Written {
    size_t place;  // the file's index in `files_`
    FilePtr file;
    exec::RowBuffer buffer;  // emptied, for reuse by a later file
  };

  void cut(std::launch launch);
  exec::RowBuffer await_oldest();

  TableWrite& write_;
  const Table& table_;
  exec::RowBuffer staged_;
  size_t staged_bytes_ = 0;
  std::vector<FilePtr> files_;
  std::deque<std::future<Written>> in_flight_;
};

}  // namespace sextant
