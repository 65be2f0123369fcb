#include "exec/storage/formats/text_loss.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "exec/storage/formats/spellings.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/number_text.h"
#include "optimizer/types/time_text.h"

namespace sextant {
namespace {

constexpr size_t kMicrosecondPlaces = 6;

// A number's digits, from the first nonzero one to the last. For -0.01250 they are 125, and
// `last_power` is -4, since the 5 counts units of 10^-4.
struct SignificantDigits {
  std::string_view text;  // may contain the decimal point
  int64_t count = 0;
  int64_t last_power = 0;
  bool has_exponent = false;

  std::string without_point() const {
    std::string digits(text);
    std::erase(digits, '.');
    return digits;
  }
  bool operator==(const SignificantDigits& other) const {
    return last_power == other.last_power && without_point() == other.without_point();
  }
};

std::optional<SignificantDigits> significant_digits(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  int64_t first = -1;
  int64_t last = -1;
  int64_t point = -1;
  int64_t end = 0;
  for (; end < std::ssize(number); ++end) {
    const char c = number[end];
    if (c == '.') {
      point = end;
    } else if (!absl::ascii_isdigit(c)) {
      break;
    } else if (c != '0') {
      last = end;
      if (first < 0) first = end;
    }
  }
  const bool has_exponent = end < std::ssize(number);
  int32_t exponent = 0;
  if (has_exponent && (absl::ascii_tolower(number[end]) != 'e' ||
                       !absl::SimpleAtoi(number.substr(end + 1), &exponent))) {
    return std::nullopt;
  }
  if (first < 0) return SignificantDigits{};
  if (point < 0) point = end;
  return SignificantDigits{.text = number.substr(first, last + 1 - first),
                           .count = last + 1 - first - (first < point && point < last ? 1 : 0),
                           .last_power = point - last - (last < point ? 1 : 0) + exponent,
                           .has_exponent = has_exponent};
}

Loss loss_in_float(std::string_view number, const SignificantDigits& digits, DataType type) {
  // Any number of up to 6 significant digits survives a real, and of up to 15 a double, unless it
  // is near overflow or underflow.
  const bool single = type == kFloat32;
  if (digits.count <= (single ? 6 : 15) && std::abs(digits.last_power) <= (single ? 30 : 290)) {
    return Loss::None;
  }
  double value = 0;
  try {
    value = parse_float(type, number);
  } catch (const Error&) {
    return Loss::WholeDigits;
  }
  if (significant_digits(format_float(type, value)) == digits) return Loss::None;
  const bool is_whole = digits.last_power >= 0 && !digits.has_exponent;
  return is_whole && significant_digits(absl::StrFormat("%.0f", value)) != digits
             ? Loss::WholeDigits
             : Loss::Fraction;
}

bool is_code(std::string_view number) {
  // A quick test first. Most numbers begin with a nonzero digit and have no exponent, and so cannot
  // be codes.
  const std::string_view digits = number.substr(number.starts_with('-') ? 1 : 0);
  const bool may_be = digits.size() > 1 &&
                      (digits[0] == '+' || (digits[0] == '0' && digits[1] != '.') ||
                       std::ranges::any_of(digits, [](char c) { return c == 'e' || c == 'E'; }));
  if (!may_be) return false;
  std::string plain;
  const std::optional<NumberShape> shape = read_number(number, '.', plain);
  return shape && shape->code_like;
}

// The digits of a time's fraction that follow its microseconds.
std::string_view fine_digits(std::string_view time) {
  const size_t point = time.rfind('.');
  if (point == std::string_view::npos || time.size() - point <= kMicrosecondPlaces + 1) return {};
  const std::string_view rest = time.substr(point + 1);
  const std::string_view fraction = rest.substr(0, rest.find_first_not_of("0123456789"));
  return fraction.substr(std::min(kMicrosecondPlaces, fraction.size()));
}

Loss loss_of_moment(std::string_view text, const Column& column) {
  const size_t clock = text.find(':');
  const bool has_offset = text.find_first_of("+-", clock) != std::string_view::npos ||
                          (clock == std::string_view::npos && text.contains('+'));
  const bool has_zone = has_offset || absl::EndsWithIgnoreCase(text, "z") ||
                        absl::EndsWithIgnoreCase(text, "utc") ||
                        absl::EndsWithIgnoreCase(text, "gmt");
  if (column.type == kTimestampTz) return column.inferred && !has_zone ? Loss::NoZone : Loss::None;
  if (has_zone && column.inferred) return Loss::Zone;
  if (has_offset && parse_datetime(kTimestampTz, text) != parse_datetime(kTimestamp, text)) {
    return Loss::Zone;
  }
  const bool drops_time =
      column.type == kDate && clock != std::string_view::npos &&
      parse_datetime(kTimestamp, text) != midnight_of(parse_datetime(kDate, text));
  return drops_time ? Loss::TimeOfDay : Loss::None;
}

Loss loss_of_time(std::string_view text, const Column& column) {
  const size_t hour_end = text.find_first_not_of("0123456789");
  if (hour_end == std::string_view::npos || text[hour_end] != ':') return Loss::Date;
  if (text.find_first_not_of("0123456789:.") == std::string_view::npos) return Loss::None;
  return loss_of_moment(absl::StrCat("2000-01-01 ", text), column);
}

}  // namespace

Loss loss_of_digits(std::string_view number, DataType type) {
  const std::optional<SignificantDigits> digits = significant_digits(number);
  if (!digits) return Loss::None;
  if (type.is_float()) return loss_in_float(number, *digits, type);
  return -digits->last_power > type.scale ? Loss::Fraction : Loss::None;
}

bool is_finer_than_microseconds(std::string_view time) {
  return fine_digits(time).find_first_not_of('0') != std::string_view::npos;
}

std::string cut_to_microseconds(std::string_view time) {
  const std::string_view fine = fine_digits(time);
  std::string cut(time);
  if (!fine.empty()) cut.erase(fine.data() - time.data(), fine.size());
  return cut;
}

Loss loss_of_text(std::string_view text, const Column& column) {
  const DataType type = column.type;
  if (type.is_numeric()) {
    const Loss loss = type.is_integer() ? Loss::None : loss_of_digits(text, type);
    return loss == Loss::None && is_code(text) ? Loss::Spelling : loss;
  }
  if (type == kBool) return column.inferred && !is_truth_word(text) ? Loss::Spelling : Loss::None;
  if (type.is_point_in_time()) return loss_of_moment(text, column);
  return type == kTime ? loss_of_time(text, column) : Loss::None;
}

}  // namespace sextant
