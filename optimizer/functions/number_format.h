#pragma once

#include <string>
#include <string_view>

#include "optimizer/types/value.h"

namespace sextant {

// to_char of a number. The template is of 9, 0, group marks and a point, perhaps after FM and
// before a percent sign; any other is Unimplemented.
std::string format_number(const Value& number, std::string_view format);

}  // namespace sextant
