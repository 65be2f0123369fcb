#pragma once

#include <string>
#include <string_view>

namespace sextant {

// Places a part among the others of its table, when compared as bytes. It is the name with each
// number's length put before the number, so that p9 comes before p10.
std::string part_key(std::string_view name);

}  // namespace sextant
