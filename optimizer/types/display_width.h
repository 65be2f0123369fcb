#pragma once

#include <cstdint>
#include <string_view>

namespace sextant {

// The number of terminal columns that the text takes: two for a wide character such as 漢, and none
// for a combining accent. Each ASCII character, and each byte that is not UTF-8, counts as one.
int64_t display_width(std::string_view text);

// The longest prefix of whole characters that fits in `columns`.
std::string_view prefix_of_width(std::string_view text, int64_t columns);

}  // namespace sextant
