#include "optimizer/types/printable.h"

#include <absl/strings/str_format.h>

#include <bit>

#include "optimizer/types/utf8.h"

namespace sextant {

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text.front());
    const size_t length = lead < 0x80 ? 1 : std::countl_one(lead);
    const std::string_view character = text.substr(0, length);
    const bool is_well_formed =
        lead < 0x80 || (lead >= 0xC2 && lead <= 0xF4 && character.size() == length &&
                        std::ranges::all_of(character.substr(1), is_continuation_byte));
    // UTF-8 encodes the control characters U+0080 to U+009F as the byte C2 followed by the code
    // point.
    const auto last = static_cast<uint8_t>(character.back());
    if (!is_well_formed) {
      absl::StrAppendFormat(&result, "\\x%02x", lead);
    } else if ((lead < 0x20 && lead != '\n' && lead != '\t') || lead == 0x7F ||
               (lead == 0xC2 && last < 0xA0)) {
      absl::StrAppendFormat(&result, "\\u%04x", last);
    } else {
      result += character;
    }
    text.remove_prefix(is_well_formed ? length : 1);
  }
  return result;
}

}  // namespace sextant
