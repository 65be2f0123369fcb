#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "exec/cache/key_check.h"
#include "exec/data/memory.h"
#include "exec/storage/tables/data_files.h"

namespace sextant {

// Some columns of one data file, decoded.
class FileRows {
 public:
  FileRows() = default;
  FileRows(const DataFiles& files, const DataFile& file, const Table& table,
           std::span<const Ordinal> columns);
  FileRows(const DataFiles& files, const DataFile& file, const Table& table);

  const Batch& rows() const { return rows_; }

 private:
  std::vector<exec::DecodedColumn> columns_;
  Batch rows_;
};

// The resources of one statement that makes the next version of a table. The files that it writes
// become part of the table only in commit(). The destructor removes those that were not committed.
class TableWrite {
 public:
  // `check_cancelled` is called now and then, and throws to stop the work.
  TableWrite(DataFiles& files, exec::TableCache& cache, std::function<void()> check_cancelled);
  ~TableWrite();

  exec::TableCache& cache() const { return cache_; }
  exec::MemoryBudget& budget() { return budget_; }
  const std::function<void()>& check_cancelled() const { return check_cancelled_; }

  FileRows read(const DataFile& file, const Table& table, std::span<const Ordinal> columns) const;
  FileRows read(const DataFile& file, const Table& table) const;
  // Threads may call this at once.
  FilePtr write(std::span<const Column> columns, const Batch& rows);

  // Makes the new files durable, calls `store` to list `after` in the catalog in place of `before`,
  // and retires the files that are left out.
  void commit(FileSpan before, FileSpan after, const std::function<void()>& store);

 private:
  DataFiles& files_;
  exec::TableCache& cache_;
  std::function<void()> check_cancelled_;
  exec::MemoryBudget budget_;
  std::mutex mutex_;
  std::vector<FilePtr> unlisted_;
};

}  // namespace sextant
