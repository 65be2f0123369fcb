#include "optimizer/types/number_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "optimizer/types/decimal.h"
#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

// Reads all of `digits`, which is `text` or a part of it.
template <typename T>
T read_number(DataType type, std::string_view digits, std::string_view text) {
  if (!digits.starts_with("+-")) absl::ConsumePrefix(&digits, "+");
  T value{};
  const char* last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value);
  if (error == std::errc::invalid_argument || end != last) fail_to_parse(type, text);
  if (error == std::errc::result_out_of_range) fail_out_of_range(type, text);
  return value;
}

template <typename T>
std::string shortest_digits(T value, std::chars_format format) {
  std::array<char, 64> buffer{};
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr};
}

}  // namespace

int64_t parse_integer(DataType type, std::string_view text) {
  const auto value = read_number<int64_t>(type, absl::StripAsciiWhitespace(text), text);
  if (!exact_range(type).contains(value)) fail_out_of_range(type, text);
  return value;
}

Int128 parse_decimal(DataType type, std::string_view text) {
  std::string_view digits = absl::StripAsciiWhitespace(text);
  const bool negative = absl::ConsumePrefix(&digits, "-");
  if (!negative) absl::ConsumePrefix(&digits, "+");
  int64_t exponent = 0;
  if (const size_t mark = digits.find_first_of("eE"); mark != std::string_view::npos) {
    exponent = read_number<int32_t>(type, digits.substr(mark + 1), text);
    digits = digits.substr(0, mark);
  }
  if (digits.empty() || digits == ".") fail_to_parse(type, text);

  const size_t point = std::min(digits.find('.'), digits.size());
  int64_t places_left = static_cast<int64_t>(point) + exponent + type.scale;
  Int128 value = 0;
  const auto push = [&](int digit) {
    if (value >= kPowersOfTen[kMaxDecimalDigits - 1]) fail_out_of_range(type, text);
    value = (value * 10) + digit;
  };
  for (size_t i = 0; i < digits.size(); ++i) {
    if (i == point) continue;
    if (!absl::ascii_isdigit(digits[i])) fail_to_parse(type, text);
    if (places_left > 0) push(digits[i] - '0');
    if (places_left == 0 && digits[i] >= '5') ++value;
    --places_left;
  }
  for (; places_left > 0 && value != 0; --places_left) push(0);
  if (negative) value = -value;
  if (!exact_range(type).contains(value)) fail_out_of_range(type, text);
  return value;
}

double parse_float(DataType type, std::string_view text) {
  const std::string_view digits = absl::StripAsciiWhitespace(text);
  if (type == kFloat32) return read_number<float>(type, digits, text);
  return read_number<double>(type, digits, text);
}

std::string format_decimal(Int128 unscaled, int scale) {
  std::string text;
  UInt128 rest = magnitude(unscaled);
  for (int place = 0; rest != 0 || place <= scale; ++place, rest /= 10) {
    if (place == scale && scale > 0) text += '.';
    text += static_cast<char>('0' + (rest % 10));
  }
  if (unscaled < 0) text += '-';
  std::ranges::reverse(text);
  return text;
}

std::string format_float(DataType type, double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const bool single = type == kFloat32;
  const double size = std::abs(value);
  const bool plain =
      size == 0 || (single ? size >= 1e-4F && size < 1e6 : size >= 1e-4 && size < 1e15);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return single ? shortest_digits(static_cast<float>(value), format)
                : shortest_digits(value, format);
}

}  // namespace sextant
