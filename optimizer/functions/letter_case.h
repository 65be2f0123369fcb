#pragma once

#include <string>
#include <string_view>

// These use Unicode's simple case mappings, which replace each letter by exactly one letter.

namespace sextant {

std::string to_lower_case(std::string_view text);
std::string to_upper_case(std::string_view text);

}  // namespace sextant
