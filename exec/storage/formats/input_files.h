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

// Users' Parquet and CSV files, read as one stream of rows in bounded memory. A path may be a
// folder; folders named KEY=VALUE give their files a further column. Errors name the file.
class InputFiles {
 public:
  // Given a table's columns, matches the files' to them by name and converts to their types. Given
  // none, takes the columns from the files, which for CSV costs a pass of its own.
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

  // Good until the next call; nullptr at the end.
  const Batch* next();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sextant
