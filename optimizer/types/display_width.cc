#include "optimizer/types/display_width.h"

#include <utf8proc.h>

namespace sextant {
namespace {

// Removes the first character of the text, and returns its width.
int take_character_width(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t bytes = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(bytes > 1 ? static_cast<size_t>(bytes) : 1);
  return bytes > 1 ? utf8proc_charwidth(code) : 1;
}

}  // namespace

int64_t display_width(std::string_view text) {
  int64_t width = 0;
  while (!text.empty()) width += take_character_width(text);
  return width;
}

std::string_view prefix_of_width(std::string_view text, int64_t columns) {
  for (std::string_view rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    columns -= take_character_width(rest);
    if (columns < 0) return text.substr(0, offset);
  }
  return text;
}

}  // namespace sextant
