#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "exec/storage/tables/file_writer.h"

// Deleter and Updater implement DELETE and UPDATE. Each takes the positions of the affected rows,
// counted from 0 across the table. Positions may come in any order, but each only once. The next
// version of the table is made by rewriting the files that hold those rows.

namespace sextant {

// The position of each file's first row.
class FileStarts {
 public:
  explicit FileStarts(FileSpan files);

  uint64_t operator[](size_t file) const { return starts_[file]; }
  size_t file_of(uint64_t position) const;

 private:
  std::vector<uint64_t> starts_;
};

class Deleter {
 public:
  Deleter(TableWrite& write, Table table);

  void add(const Vector& positions);
  Table finish();

 private:
  TableWrite& write_;
  Table table_;
  FileStarts starts_;
  std::vector<std::vector<bool>> deleted_;  // a flag for each row of each file; empty if untouched
};

class Updater {
 public:
  Updater(TableWrite& write, Table table);

  // Each row has the position of the row to update, and then the new value of every column.
  void add(const Batch& rows);
  // Rewrites the files, checks the unique keys, and returns the next version of the table.
  Table finish();

 private:
  // The new rows for one file: those in `spilled`, and then those in `held`.
  struct Patch {
    std::vector<uint32_t> places;  // the row of the file that each new row replaces
    std::vector<FilePtr> spilled;
    std::optional<exec::RowBuffer> held;
  };

  void spill();
  void apply(const DataFile& file, const Patch& patch, FileWriter& writer);

  TableWrite& write_;
  Table table_;
  FileStarts starts_;
  std::map<size_t, Patch> patches_;  // keyed by the file's index in the table
  size_t held_bytes_ = 0;
  std::vector<bool> changed_;  // for each column, whether any value has changed
};

}  // namespace sextant
