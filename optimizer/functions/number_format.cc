#include "optimizer/functions/number_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "optimizer/types/error.h"
#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

struct RoundedDigits {
  bool negative = false;
  std::string whole;  // empty for zero
  std::string fraction;
};

RoundedDigits round_digits(const Value& number, size_t places) {
  const std::string text =
      number.type().is_float()
          ? absl::StrFormat("%.*f", static_cast<int>(places), number.as_floating())
          : number.to_string();
  const bool negative = text.starts_with('-');
  std::pair<std::string, std::string> parts = absl::StrSplit(text.substr(negative ? 1 : 0), '.');
  parts.second.resize(places + 1, '0');
  std::string digits = absl::StrCat("0", parts.first, parts.second);
  bool carry = digits.back() >= '5';
  digits.pop_back();
  for (size_t i = digits.size(); carry;) {
    carry = digits[--i] == '9';
    digits[i] = carry ? '0' : static_cast<char>(digits[i] + 1);
  }
  const size_t point = digits.size() - places;
  const size_t first = digits.find_first_not_of('0');
  return {negative && first != std::string::npos,
          first < point ? digits.substr(first, point - first) : "", digits.substr(point)};
}

}  // namespace

std::string format_number(const Value& number, std::string_view format) {
  static const LazyRE2 kTemplate{"(FM)?([09](?:[,G]?[09]){0,99})(?:[.D]([09]{1,99}))?(%?)"};
  std::string_view compact;
  std::string whole;
  std::string_view fraction;
  std::string_view suffix;
  const std::string upper = absl::AsciiStrToUpper(format);
  if (!RE2::FullMatch(upper, *kTemplate, &compact, &whole, &fraction, &suffix)) {
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("the number template ", quoted_excerpt(format),
                             " is not supported; use FM, 9, 0, commas and a point"));
  }
  if (!std::isfinite(number.to_double()))
    throw Error(ErrorCode::Unimplemented, "to_char of NaN or infinity is not supported");
  std::ranges::replace(whole, 'G', ',');
  RoundedDigits digits = round_digits(number, fraction.size());
  if (digits.whole.empty() && fraction.empty()) digits.whole = "0";

  std::string text;
  const size_t first_zero = whole.find('0');
  for (size_t i = whole.size(); i > 0 && (!digits.whole.empty() || i > first_zero); --i) {
    if (whole[i - 1] == ',' || digits.whole.empty()) {
      text += whole[i - 1] == ',' ? ',' : '0';
    } else {
      text += digits.whole.back();
      digits.whole.pop_back();
    }
  }
  if (!digits.whole.empty()) {
    std::ranges::replace_if(text, absl::ascii_isdigit, '#');
    digits.fraction.assign(fraction.size(), '#');
  }
  if (digits.negative) text += '-';
  if (compact.empty()) text.resize(whole.size() + 1, ' ');
  std::ranges::reverse(text);

  const size_t kept_places = compact.empty() ? fraction.size() : fraction.rfind('0') + 1;
  while (digits.fraction.size() > kept_places && digits.fraction.back() == '0')
    digits.fraction.pop_back();
  if (text.empty() && digits.fraction.empty()) text = "0";
  return absl::StrCat(text, fraction.empty() ? "" : ".", digits.fraction, suffix);
}

}  // namespace sextant
