#pragma once

#include <string>
#include <string_view>

namespace sextant {

// Makes text safe to print on a terminal. Control characters other than the line feed and the tab,
// and bytes that are not UTF-8, are escaped: ESC becomes \u001b. Escaping the result again changes
// nothing.
std::string printable(std::string_view text);

}  // namespace sextant
