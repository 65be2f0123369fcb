#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "exec/storage/formats/input_options.h"
#include "optimizer/catalog/table.h"

namespace sextant {

struct CsvLayout {
  char delimiter = ',';
  bool padded = false;         // a space follows each delimiter
  uint64_t skipped_lines = 0;  // the lines before the header, or before the first row if none
  bool has_header = true;
  bool quotes_mark_text = false;  // see csv_quoting.h
  size_t width = 0;               // fields in a row
  // The names in the header, with "" for an unnamed column. There may be fewer than `width`, if the
  // last fields are empty in all the sampled rows.
  std::vector<std::string> names;
};

// Detects from the first rows whatever the options leave unset, and throws InvalidArgument if those
// rows are ambiguous. If the table exists, its column names help to recognize the header.
CsvLayout detect_layout(const std::string& path, const InputOptions& options,
                        std::span<const Column> table);

}  // namespace sextant
