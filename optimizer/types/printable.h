#pragma once

#include <string>
#include <string_view>

namespace sextant {

// The text with nothing in it that a terminal would obey. Control characters other than the line
// feed and the tab, and bytes that are not UTF-8, are spelled out: ESC becomes \u001b. A second
// pass changes nothing.
std::string printable(std::string_view text);

}  // namespace sextant
