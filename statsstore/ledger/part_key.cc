#include "statsstore/ledger/part_key.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace sextant {

std::string part_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const auto figures =
        static_cast<size_t>(std::ranges::find_if_not(name, absl::ascii_isdigit) - name.begin());
    if (figures > 0) key += static_cast<char>('0' + std::min<size_t>(figures, 9));
    key += name.substr(0, std::max<size_t>(figures, 1));
    name.remove_prefix(std::max<size_t>(figures, 1));
  }
  return key;
}

}  // namespace sextant
