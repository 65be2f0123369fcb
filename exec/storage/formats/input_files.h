#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/input_options.h"
#include "exec/storage/formats/input_paths.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Reads users' Parquet and CSV files as one stream of rows, in bounded memory. A path may be a
// folder. A folder named KEY=VALUE adds the column KEY, with that value, to the files below it.
// Errors name the file.
class InputFiles {
 public:
  // The files' columns are matched by name to those of `table`, and converted to their types. If
  // `table` is empty, the columns are inferred from the files, which for CSV takes an extra pass.
  InputFiles(std::span<const std::string> paths, std::span<const Column> table,
             InputOptions options = {});
  InputFiles(std::vector<InputPath> files, std::span<const Column> table, InputOptions options);
  ~InputFiles();

  // The table's columns that at least one file has, in the table's order. A column is NULL in the
  // rows of a file that lacks it. A nested column is opaque, and its values are JSON.
  const std::vector<Column>& columns() const;
  // The position in the table of each of columns().
  const std::vector<Ordinal>& ordinals() const;
  uint64_t total_bytes() const;

  // Returns the next batch, valid until the next call, or nullptr at the end.
  const Batch* next();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sextant
