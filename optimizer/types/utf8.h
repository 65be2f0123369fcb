#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Counts and steps over the characters of UTF-8 text. Malformed text gives an unspecified count,
// but is never read past its end.

namespace sextant {

constexpr bool is_continuation_byte(char byte) { return (static_cast<uint8_t>(byte) >> 6) == 2; }

constexpr int64_t utf8_length(std::string_view text) {
  return std::ssize(text) - std::ranges::count_if(text, is_continuation_byte);
}

// Where the character after the one at `offset` starts.
constexpr size_t utf8_next(std::string_view text, size_t offset) {
  ++offset;
  while (offset < text.size() && is_continuation_byte(text[offset])) ++offset;
  return offset;
}

// The length in bytes of the first `characters` characters, or of the whole text if it has fewer.
constexpr size_t utf8_offset(std::string_view text, int64_t characters) {
  size_t offset = 0;
  for (; characters > 0 && offset < text.size(); --characters) offset = utf8_next(text, offset);
  return offset;
}

}  // namespace sextant
