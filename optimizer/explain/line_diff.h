#pragma once

#include <string>
#include <string_view>

namespace sextant {

// Returns the lines that were removed or added, marked - or +, with one unchanged line of context
// on each side. A change of indentation alone is ignored.
std::string line_diff(std::string_view before, std::string_view after);

}  // namespace sextant
