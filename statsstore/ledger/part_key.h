#pragma once

#include <string>
#include <string_view>

namespace sextant {

// Returns a key that puts parts in natural order when keys are compared as bytes. Each number in
// the name is preceded by its length, so p9 becomes p19 and sorts before p10, which becomes p210.
std::string part_key(std::string_view name);

}  // namespace sextant
