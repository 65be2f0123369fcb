#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/input_options.h"
#include "exec/storage/formats/widening.h"
#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

namespace sextant {

// Reads one input file. Its errors and warnings do not name the file; the caller adds that.
class FileReader {
 public:
  virtual ~FileReader() = default;

  // The columns as the file declares them. In a CSV file they are all text.
  virtual const std::vector<Column>& columns() const = 0;
  // Infers types for the columns at `places`. For CSV that takes a pass over the whole file.
  virtual std::vector<FoundType> find_types(std::span<const size_t> places) = 0;

  // Begins reading the columns at `places`. `targets` are the table columns that they will fill.
  virtual void start(std::span<const size_t> places, std::span<const Column> targets) = 0;
  // Returns the next batch, valid until the next call, or nullptr at the end. Each vector is flat,
  // and has either the file's type or its target's. Throws BadValue.
  virtual const Batch* next() = 0;
  // Describes where a row of the last batch is in the file, such as "line 12", for an error
  // message.
  virtual std::string locate(size_t row) const = 0;
};

// `options` must outlive the reader. Its `progress` receives the fraction of the current pass over
// this file that is done.
std::unique_ptr<FileReader> open_parquet(const std::string& path, const InputOptions& options);
// Reads the number of rows from the file's footer, without decoding any.
uint64_t count_parquet_rows(const std::string& path);
// If the file has no header, its columns take the names of the table's columns, by position.
std::unique_ptr<FileReader> open_csv(const std::string& path, const InputOptions& options,
                                     std::span<const Column> table);

}  // namespace sextant
