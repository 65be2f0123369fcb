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
  uint64_t skipped_lines = 0;  // up to the header, or else the first row
  bool has_header = true;
  bool quotes_mark_text = false;  // see csv_quoting.h
  size_t width = 0;               // fields in a row
  // Empty for a column that has none. Fields past the last name have held nothing so far.
  std::vector<std::string> names;
};

// Works out from the first rows whatever the options leave unset, and throws InvalidArgument where
// they leave it open. The names of the table's columns, if it exists, help to tell the header.
CsvLayout detect_layout(const std::string& path, const InputOptions& options,
                        std::span<const Column> table);

}  // namespace sextant
