#pragma once

#include <string>
#include <string_view>

// Case is mapped for the Latin, Greek and Cyrillic alphabets, a letter for a letter.

namespace sextant {

std::string to_lower_case(std::string_view text);
std::string to_upper_case(std::string_view text);

}  // namespace sextant
