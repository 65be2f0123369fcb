#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include "optimizer/functions/families.h"
#include "optimizer/functions/letter_case.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/types/utf8.h"

// Positions and lengths count characters, from 1.

namespace sextant {
namespace {

using Text = std::string_view;

// Clamps a count to a range that exceeds any string's length, but is safe to add and multiply.
int64_t bounded(int64_t count) { return std::clamp<int64_t>(count, -INT32_MAX, INT32_MAX); }

// The work that is counted for each character by a loop that does more than copy it.
constexpr uint64_t kStepsPerCharacter = 8;

template <typename Visitor>
void for_each_character(Text text, Visitor visit) {
  for (size_t at = 0, next = 0; at < text.size(); at = next) {
    count_work(kStepsPerCharacter);
    next = utf8_next(text, at);
    visit(text.substr(at, next - at));
  }
}

int32_t character_count(Text text) { return static_cast<int32_t>(utf8_length(text)); }
int32_t byte_count(Text text) { return static_cast<int32_t>(text.size()); }
int64_t bit_count(Text text) { return 8 * std::ssize(text); }

Text substring_from(Text text, int64_t start) {
  return text.substr(utf8_offset(text, bounded(start) - 1));
}
Text substring_for(Text text, int64_t start, int64_t count) {
  if (count < 0) fail_argument("the length of a substring cannot be negative");
  const Text rest = substring_from(text, start);
  return rest.substr(0, utf8_offset(rest, start >= 1 ? count : bounded(count + start) - 1));
}
bool has_safe_length(const Signature& /*signature*/, Constants constants) {
  return constants.size() == 2 || (constants[2] != nullptr && constants[2]->to_double() >= 0);
}

Text left_part(Text text, int64_t count) {
  return text.substr(0, utf8_offset(text, count >= 0 ? count : utf8_length(text) + count));
}
Text right_part(Text text, int64_t count) {
  return text.substr(utf8_offset(text, count >= 0 ? utf8_length(text) - count : -bounded(count)));
}

std::string overlay_for(Text text, Text inserted, int64_t start, int64_t count) {
  return absl::StrCat(substring_for(text, 1, bounded(start) - 1), inserted,
                      substring_from(text, bounded(start) + bounded(count)));
}
std::string overlay_at(Text text, Text inserted, int64_t start) {
  return overlay_for(text, inserted, start, utf8_length(inserted));
}

Text trim_left(Text text, Text characters) {
  check_search_size(text.size(), characters.size());
  while (!text.empty() && characters.contains(text.substr(0, utf8_next(text, 0)))) {
    count_work(kStepsPerCharacter);
    text.remove_prefix(utf8_next(text, 0));
  }
  return text;
}
Text trim_right(Text text, Text characters) {
  check_search_size(text.size(), characters.size());
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && is_continuation_byte(text[last])) --last;
    if (!characters.contains(text.substr(last))) break;
    count_work(kStepsPerCharacter);
    text = text.substr(0, last);
  }
  return text;
}
Text trim_both(Text text, Text characters) {
  return trim_left(trim_right(text, characters), characters);
}
template <auto Trim>
Text trim_spaces(Text text) {
  return Trim(text, " ");
}

std::string repeat_text(Text text, int64_t times) {
  if (times <= 0 || text.empty()) return {};
  const size_t size = text.size() * bounded(times);
  check_result_size(size);
  count_work(size);
  std::string result;
  result.reserve(size);
  result = text;
  while (result.size() < size) result.append(result, 0, size - result.size());
  return result;
}

std::string padding_for(Text text, int64_t length, Text fill) {
  const int64_t missing = bounded(length) - utf8_length(text);
  const int64_t each = utf8_length(fill);
  if (missing <= 0 || each == 0) return {};
  return absl::StrCat(repeat_text(fill, missing / each), left_part(fill, missing % each));
}
std::string pad_left(Text text, int64_t length, Text fill) {
  return absl::StrCat(padding_for(text, length, fill), text.substr(0, utf8_offset(text, length)));
}
std::string pad_right(Text text, int64_t length, Text fill) {
  return absl::StrCat(text.substr(0, utf8_offset(text, length)), padding_for(text, length, fill));
}
template <auto Pad>
std::string pad_with_spaces(Text text, int64_t length) {
  return Pad(text, length, " ");
}

int32_t position_of(Text text, Text sought) {
  check_search_size(text.size(), sought.size());
  const size_t offset = text.find(sought);
  return offset == Text::npos ? 0 : character_count(text.substr(0, offset)) + 1;
}
bool text_starts_with(Text text, Text prefix) { return text.starts_with(prefix); }
bool text_ends_with(Text text, Text suffix) { return text.ends_with(suffix); }
bool text_contains(Text text, Text sought) {
  check_search_size(text.size(), sought.size());
  return text.contains(sought);
}

std::string replace_all(Text text, Text from, Text to) {
  check_search_size(text.size(), from.size());
  std::string result;
  for (size_t at = 0; !from.empty() && (at = text.find(from)) != Text::npos;) {
    check_result_size(result.size() + at + to.size());
    count_work(kStepsPerCharacter + to.size());
    absl::StrAppend(&result, text.substr(0, at), to);
    text.remove_prefix(at + from.size());
  }
  result += text;
  return result;
}

std::string translate_characters(Text text, Text from, Text to) {
  check_search_size(text.size(), from.size());
  check_room((2 * sizeof(Text) * to.size()) + (4 * text.size()));
  std::vector<Text> targets;
  for_each_character(to, [&](Text character) { targets.push_back(character); });
  std::string result;
  for_each_character(text, [&](Text character) {
    count_work(from.size());
    const size_t position = position_of(from, character);
    if (position <= targets.size()) result += position == 0 ? character : targets[position - 1];
  });
  return result;
}

std::string reverse_characters(Text text) {
  std::string result(text.size(), '\0');
  size_t place = text.size();
  for_each_character(text, [&](Text character) {
    place -= character.size();
    character.copy(&result[place], character.size());
  });
  return result;
}

// A negative number counts from the end.
Text split_part(Text text, Text delimiter, int64_t number) {
  if (number == 0) fail_argument("split_part counts fields from 1, or back from -1");
  if (delimiter.empty()) return number == 1 || number == -1 ? text : Text();
  check_search_size(text.size(), delimiter.size());
  const auto fields = absl::StrSplit(text, delimiter);
  if (number < 0) {
    ++number;
    for ([[maybe_unused]] const Text field : fields) {
      count_work(kStepsPerCharacter);
      ++number;
    }
  }
  for (const Text field : fields) {
    count_work(kStepsPerCharacter);
    if (--number <= 0) return number == 0 ? field : Text();
  }
  return {};
}

std::string capitalize_words(Text text) {
  std::string result;
  bool in_word = false;
  for_each_character(text, [&](Text character) {
    result += in_word ? to_lower_case(character) : to_upper_case(character);
    in_word = character.size() > 1 || absl::ascii_isalnum(character[0]);
  });
  return result;
}

int32_t first_code_point(Text text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<uint8_t>(text[0]);
  int32_t code = lead & (0x7f >> std::countl_one(lead));
  for (const char byte : text.substr(1, std::min<size_t>(utf8_next(text, 0) - 1, 3))) {
    code = (code << 6) | (byte & 0x3f);
  }
  return code;
}

std::string from_code_point(int64_t code) {
  if (code <= 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) {
    fail_argument(absl::StrCat("no character has the code ", code));
  }
  if (code < 0x80) return {static_cast<char>(code)};
  std::string bytes;
  for (; code > (0x3f >> bytes.size()); code >>= 6) {
    bytes.insert(0, 1, static_cast<char>(0x80 | (code & 0x3f)));
  }
  bytes.insert(0, 1, static_cast<char>((0xff80 >> bytes.size()) | code));
  return bytes;
}

std::string md5_in_hex(std::string_view text) {
  std::array<unsigned char, 16> digest{};
  EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_md5(), nullptr);
  return absl::BytesToHexString(std::string(digest.begin(), digest.end()));
}

std::string integer_to_hex(int32_t value) { return absl::StrCat(absl::Hex(value)); }
std::string bigint_to_hex(int64_t value) { return absl::StrCat(absl::Hex(value)); }

template <auto... Functions>
constexpr ScalarFunction define_text(std::string_view name, std::string_view substrait_name = {},
                                     float cost = 10) {
  return define<Failure::Impossible, Functions...>(
      {.name = name, .substrait_name = substrait_name, .cost = cost});
}

template <auto... Functions>
constexpr ScalarFunction define_fallible_text(std::string_view name,
                                              std::string_view substrait_name = {}) {
  return define<Failure::Possible, Functions...>(
      {.name = name, .substrait_name = substrait_name, .cost = 30});
}

constexpr std::array kStringFunctions{
    define<Failure::Possible, substring_from, substring_for>({.name = "substring",
                                                              .substrait_name = "substring",
                                                              .is_safe_with = has_safe_length,
                                                              .cost = 10}),
    define_text<character_count>("length", "char_length"),
    define_text<byte_count>("octet_length", "octet_length", 2),
    define_text<bit_count>("bit_length", "bit_length", 2),
    define_text<to_lower_case>("lower", "lower", 30),
    define_text<to_upper_case>("upper", "upper", 30),
    define_text<capitalize_words>("initcap", "initcap", 100),
    define_text<left_part>("left", "left"),
    define_text<right_part>("right", "right"),
    define_text<trim_spaces<trim_both>, trim_both>("btrim", "trim"),
    define_text<trim_spaces<trim_left>, trim_left>("ltrim", "ltrim"),
    define_text<trim_spaces<trim_right>, trim_right>("rtrim", "rtrim"),
    define_text<position_of>("strpos", "strpos"),
    define_text<text_starts_with>("starts_with", "starts_with", 4),
    define_text<text_ends_with>("ends_with", "ends_with", 4),
    define_text<text_contains>("contains", "contains"),
    define_text<replace_all>("replace", "replace", 40),
    define_text<translate_characters>("translate", "", 100),
    define_text<reverse_characters>("reverse", "reverse", 30),
    define_text<first_code_point>("ascii"),
    define_text<integer_to_hex, bigint_to_hex>("to_hex"),
    define<Failure::Impossible, md5_in_hex>({.name = "md5", .cost = 400}),
    define_fallible_text<from_code_point>("chr"),
    define_fallible_text<overlay_at, overlay_for>("overlay"),
    define_fallible_text<repeat_text>("repeat", "repeat"),
    define_fallible_text<pad_with_spaces<pad_left>, pad_left>("lpad", "lpad"),
    define_fallible_text<pad_with_spaces<pad_right>, pad_right>("rpad", "rpad"),
    define_fallible_text<split_part>("split_part"),
};

}  // namespace

std::span<const ScalarFunction> string_functions() { return kStringFunctions; }

}  // namespace sextant
