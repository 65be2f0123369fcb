#pragma once

#include <string>
#include <string_view>

namespace sextant {

// The lines that were removed or added, led by - or +, with one unchanged line on each side.
// Indentation alone is no change.
std::string line_diff(std::string_view before, std::string_view after);

}  // namespace sextant
