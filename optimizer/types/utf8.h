#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Characters of UTF-8 text. Malformed text is counted somehow, and never read past its end.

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

// The bytes that the first `characters` take, or all that there are.
constexpr size_t utf8_offset(std::string_view text, int64_t characters) {
  size_t offset = 0;
  for (; characters > 0 && offset < text.size(); --characters) offset = utf8_next(text, offset);
  return offset;
}

}  // namespace sextant
