#pragma once

#include <string>
#include <string_view>

// Case is mapped a letter for a letter, as Unicode's simple mappings have it.

namespace sextant {

std::string to_lower_case(std::string_view text);
std::string to_upper_case(std::string_view text);

}  // namespace sextant
