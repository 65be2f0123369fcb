#include "optimizer/functions/letter_case.h"

#include <absl/strings/ascii.h>

#include <array>
#include <cstdint>

#include "optimizer/types/utf8.h"
#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

// Capitals from `first` to `last`, whose small letters are `offset` further on. With an offset of
// 1, capitals and small letters alternate. All take two bytes.
struct Capitals {
  int first;
  int last;
  int offset;

  bool contains(int letter) const {
    return letter >= first && letter <= last && (offset != 1 || (letter - first) % 2 == 0);
  }
};

constexpr auto kCapitals = std::to_array<Capitals>({
    {0xc0, 0xd6, 32},   {0xd8, 0xde, 32},   {0x100, 0x12e, 1},    {0x132, 0x136, 1},
    {0x139, 0x147, 1},  {0x14a, 0x176, 1},  {0x178, 0x178, -121}, {0x179, 0x17d, 1},
    {0x218, 0x21a, 1},  {0x386, 0x386, 38}, {0x388, 0x38a, 37},   {0x38c, 0x38c, 64},
    {0x38e, 0x38f, 63}, {0x391, 0x3a1, 32}, {0x3a3, 0x3ab, 32},   {0x3a3, 0x3a3, 31},
    {0x400, 0x40f, 80}, {0x410, 0x42f, 32}, {0x460, 0x480, 1},    {0x48a, 0x4be, 1},
});

int change_letter(int letter, bool upper) {
  for (const Capitals& range : kCapitals) {
    if (upper && range.contains(letter - range.offset)) return letter - range.offset;
    if (!upper && range.contains(letter)) return letter + range.offset;
  }
  return letter;
}

std::string change_two_byte_letters(std::string text, bool upper) {
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    const auto lead = static_cast<uint8_t>(text[i]);
    if (lead >> 5 != 0b110 || !is_continuation_byte(text[i + 1])) continue;
    count_work(kCapitals.size());
    const int letter = change_letter(((lead & 0x1f) << 6) | (text[i + 1] & 0x3f), upper);
    text[i] = static_cast<char>(0xc0 | (letter >> 6));
    text[i + 1] = static_cast<char>(0x80 | (letter & 0x3f));
  }
  return text;
}

}  // namespace

std::string to_lower_case(std::string_view text) {
  return change_two_byte_letters(absl::AsciiStrToLower(text), false);
}

std::string to_upper_case(std::string_view text) {
  return change_two_byte_letters(absl::AsciiStrToUpper(text), true);
}

}  // namespace sextant
