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

// One file of a user's. Its errors and warnings leave the naming of the file to the caller.
class FileReader {
 public:
  virtual ~FileReader() = default;

  // As the file declares them: in CSV they are all text.
  virtual const std::vector<Column>& columns() const = 0;
  // What the values of the columns at `places` need. In CSV that takes a pass over the file.
  virtual std::vector<FoundType> find_types(std::span<const size_t> places) = 0;

  // Begins to read the columns at `places`, on their way to becoming `targets`.
  virtual void start(std::span<const size_t> places, std::span<const Column> targets) = 0;
  // Flat vectors of the declared types or of the targets', good until the next call; nullptr at the
  // end. Throws BadValue.
  virtual const Batch* next() = 0;
  // Where a row of the last batch stands in the file: "line 12".
  virtual std::string locate(size_t row) const = 0;
};

// The options outlive the reader. Progress is that of the current pass over this file.
std::unique_ptr<FileReader> open_parquet(const std::string& path, const InputOptions& options);
// From the footer alone.
uint64_t count_parquet_rows(const std::string& path);
// Without a header, the columns are named as the table's are, by their places.
std::unique_ptr<FileReader> open_csv(const std::string& path, const InputOptions& options,
                                     std::span<const Column> table);

}  // namespace sextant
