#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "exec/storage/tables/file_writer.h"

// DELETE and UPDATE. Each takes positions, which count the table's rows from 0, in any order but
// each once, and makes the next version of the table by rewriting the files that they fall in.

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
  std::vector<std::vector<bool>> deleted_;  // by file; empty for one that is untouched
};

class Updater {
 public:
  Updater(TableWrite& write, Table table);

  // Each row has the position of the row to update, and then the new value of every column.
  void add(const Batch& rows);
  // Checks the keys.
  Table finish();

 private:
  // The new rows for one file: those in `spilled`, and then those in `held`.
  struct Patch {
    std::vector<uint32_t> places;  // in the file
    std::vector<FilePtr> spilled;
    std::optional<exec::RowBuffer> held;
  };

  void spill();
  void apply(const DataFile& file, const Patch& patch, FileWriter& writer);

  TableWrite& write_;
  Table table_;
  FileStarts starts_;
  std::map<size_t, Patch> patches_;  // by file
  size_t held_bytes_ = 0;
  std::vector<bool> changed_;  // by column
};

}  // namespace sextant
