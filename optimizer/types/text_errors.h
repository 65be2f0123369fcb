#pragma once

#include <string>
#include <string_view>

#include "optimizer/types/data_type.h"

namespace sextant {

// The text in double quotes for an error message, truncated if it is long.
std::string quoted_excerpt(std::string_view text);

// `advice`, if any, says what was expected.
[[noreturn]] void fail_to_parse(DataType type, std::string_view text, std::string_view advice = {});
[[noreturn]] void fail_out_of_range(DataType type, std::string_view text);
[[noreturn]] void fail_out_of_range(DataType type);

}  // namespace sextant
