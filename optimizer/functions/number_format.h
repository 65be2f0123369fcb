#pragma once

#include <string>
#include <string_view>

#include "optimizer/types/value.h"

namespace sextant {

// Implements to_char for a number. The template may have 9, 0, group separators and a decimal
// point, with an optional FM prefix and % suffix, as in FM9,990.00. Any other template throws
// Unimplemented.
std::string format_number(const Value& number, std::string_view format);

}  // namespace sextant
