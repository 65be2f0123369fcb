#include "exec/storage/formats/csv_quoting.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "exec/storage/formats/spellings.h"
#include "optimizer/types/data_type.h"

namespace sextant {
namespace {

// A 9 in the pattern stands for any digit.
bool has_pattern(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](char c, char wanted) {
    return wanted == '9' ? absl::ascii_isdigit(c) : c == wanted;
  });
}

bool would_be_misread(std::string_view text) {
  return text.empty() || has_csv_syntax(text) || absl::ascii_isspace(text.front()) ||
         absl::ascii_isspace(text.back());
}

}  // namespace

bool has_csv_syntax(std::string_view text) {
  return std::ranges::any_of(text, [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t' || c == '|';
  });
}

bool keeps_spelling(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') && text != "-0" ? 1 : 0);
  if (std::ranges::all_of(digits, absl::ascii_isdigit)) return digits.size() <= kMaxDecimalDigits;
  return has_pattern(text, "9999-99-99") || has_pattern(text, "99:99:99") || text == "true" ||
         text == "false";
}

bool text_needs_quotes(std::string_view text) {
  return would_be_misread(text) ||
         (!keeps_spelling(text) && (is_null_word(text) || looks_like_value(text)));
}

bool name_needs_quotes(std::string_view name) {
  return would_be_misread(name) || looks_like_value(name) || name.starts_with('#') ||
         name.starts_with("sep=") || name.starts_with("\uFEFF");
}

}  // namespace sextant
