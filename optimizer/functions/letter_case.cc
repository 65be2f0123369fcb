#include "optimizer/functions/letter_case.h"

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "optimizer/types/work_meter.h"

namespace sextant {
namespace {

// Unicode gives the sharp s no single capital, though utf8proc does.
utf8proc_int32_t capital_of(utf8proc_int32_t letter) {
  return letter == U'ß' ? letter : utf8proc_toupper(letter);
}

std::string with_letters_changed(std::string_view text,
                                 utf8proc_int32_t (*change)(utf8proc_int32_t)) {
  count_work(text.size());
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &letter);
    if (length < 0) {
      result += text.front();
    } else {
      std::array<utf8proc_uint8_t, 4> bytes{};
      result.append(bytes.begin(),
                    bytes.begin() + utf8proc_encode_char(change(letter), bytes.data()));
    }
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  }
  return result;
}

bool is_ascii(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isascii); }

}  // namespace

std::string to_lower_case(std::string_view text) {
  return is_ascii(text) ? absl::AsciiStrToLower(text)
                        : with_letters_changed(text, utf8proc_tolower);
}

std::string to_upper_case(std::string_view text) {
  return is_ascii(text) ? absl::AsciiStrToUpper(text) : with_letters_changed(text, capital_of);
}

}  // namespace sextant
