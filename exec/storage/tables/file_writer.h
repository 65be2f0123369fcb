#pragma once

#include <cstddef>
#include <deque>
#include <future>
#include <vector>

#include "exec/data/row_buffer.h"
#include "exec/storage/tables/table_write.h"

namespace sextant {

// A file of wide rows ends at this many bytes, as row_bytes() counts them.
inline constexpr size_t kMaxDataFileBytes = size_t{128} << 20U;

exec::Types column_types(const Table& table);

// Cuts a stream of rows into data files, and encodes those that are full on other threads.
class FileWriter {
 public:
  // Both outlive this object.
  FileWriter(TableWrite& write, const Table& table);

  void add(const Batch& rows);
  // Puts a file that exists next in the order.
  void keep(FilePtr file);
  std::vector<FilePtr> finish();

 private:
  struct Written {
    size_t place;  // in `files_`
    FilePtr file;
    exec::RowBuffer buffer;  // to be filled again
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
