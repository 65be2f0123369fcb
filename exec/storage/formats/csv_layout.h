#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "exec/storage/formats/input_options.h"

namespace sextant {

struct CsvLayout {
  char delimiter = ',';
  bool padded = false;         // a space follows each delimiter
  uint64_t skipped_lines = 0;  // up to the header, or else the first row
  bool has_header = true;
  size_t width = 0;  // fields in a row
  // Empty for a column that has none. Fields past the last name have held nothing so far.
  std::vector<std::string> names;
};

// Works out from the first rows whatever the options leave unset.
CsvLayout detect_layout(const std::string& path, const InputOptions& options);

}  // namespace sextant
