#include "exec/storage/formats/spellings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <initializer_list>

#include "optimizer/types/data_type.h"

namespace sextant {
namespace {

using absl::ConsumePrefix;
using absl::ConsumeSuffix;

constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr std::string_view kNarrowSpace = "\u202F";

template <typename Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view run = text.substr(0, std::ranges::find_if_not(text, test) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

std::string_view take_digits(std::string_view& text) {
  return take_while(text, [](char c) { return absl::ascii_isdigit(c); });
}

bool take_any(std::string_view& text, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](auto choice) { return ConsumePrefix(&text, choice); });
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return absl::EqualsIgnoreCase(text, word); });
}

bool take_minus(std::string_view& text) {
  if (text.starts_with('(') && ConsumeSuffix(&text, ")")) return ConsumePrefix(&text, "(");
  return take_any(text, {"-", "\u2212"}) || ConsumeSuffix(&text, "-");
}

bool take_whole_part(std::string_view& text, char decimal_mark, std::string& digits) {
  digits = take_digits(text);
  if (digits.empty() || digits.size() > 3 || digits.front() == '0') return true;
  const std::string_view other_mark = decimal_mark == '.' ? "," : ".";
  while (take_any(text, {other_mark, "'", kNoBreakSpace, kNarrowSpace})) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return false;
    digits += group;
  }
  return true;
}

// Rewrites `digits`, whose last `shape.places` are the fraction, as a plain decimal with the
// exponent applied, and updates `shape`. For 1.25e1, the digits "125" become "12.5".
void write_out(std::string& digits, int exponent, NumberShape& shape) {
  shape.places -= exponent;
  if (shape.places < 0) digits.append(-std::exchange(shape.places, 0), '0');
  digits.erase(0, digits.find_first_not_of('0'));
  const auto size = static_cast<int>(digits.size());
  shape.digits = static_cast<int>(digits.find_last_not_of('0') + 1);
  shape.whole_digits = std::max(size - shape.places, 0);
  if (size <= shape.places) digits.insert(0, shape.places + 1 - size, '0');
  if (shape.places > 0) digits.insert(digits.size() - shape.places, 1, '.');
}

// A number in a date or a time, or the name of a month.
struct DatePart {
  int value = 0;
  size_t digits = 0;
  bool named = false;

  bool is_short() const { return digits == 1 || digits == 2; }
  bool is_month() const { return named || is_short(); }
};

DatePart take_number(std::string_view& text) {
  const std::string_view digits = take_digits(text);
  DatePart part{.digits = digits.size()};
  for (const char digit : digits.substr(0, 4)) part.value = (part.value * 10) + (digit - '0');
  return part;
}

DatePart take_date_part(std::string_view& text) {
  static constexpr std::array<std::string_view, 12> kMonths = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string_view name = take_while(text, [](char c) { return absl::ascii_isalpha(c); });
  if (name.empty()) return take_number(text);
  for (size_t i = 0; i < kMonths.size() && name.size() >= 3; ++i) {
    if (absl::StartsWithIgnoreCase(kMonths[i], name)) {
      return {.value = static_cast<int>(i + 1), .named = true};
    }
  }
  return {};
}

absl::Dec two_digits(int value) { return absl::Dec(value, absl::kZeroPad2); }

bool take_date(std::string_view& text, DateOrder order, std::string& plain) {
  const DatePart first = take_date_part(text);
  const std::string_view separator = text.substr(0, 1);
  if (!take_any(text, {"-", "/", ".", " "})) return false;
  const DatePart second = take_date_part(text);
  if (first.named || second.named) ConsumePrefix(&text, ",");
  if (!ConsumePrefix(&text, separator)) return false;
  if (separator == " " && !first.named && !second.named) return false;
  const DatePart third = take_number(text);

  const bool day_first = second.named || (!first.named && order == DateOrder::DayFirst);
  const auto [year, month, day] = first.digits == 4 ? std::array{first, second, third}
                                  : day_first       ? std::array{third, second, first}
                                                    : std::array{third, first, second};
  if (year.digits != 4 || year.value == 0 || !month.is_month() || !day.is_short()) return false;
  if (!(std::chrono::year(year.value) / month.value / day.value).ok()) return false;
  absl::StrAppend(&plain, absl::Dec(year.value, absl::kZeroPad4), "-", two_digits(month.value), "-",
                  two_digits(day.value));
  return true;
}

bool take_time(std::string_view& text, std::string& plain) {
  DatePart hour = take_number(text);
  if (!hour.is_short() || !ConsumePrefix(&text, ":")) return false;
  const DatePart minute = take_number(text);
  const DatePart second = ConsumePrefix(&text, ":") ? take_number(text) : DatePart{.digits = 2};
  const std::string_view fraction = take_any(text, {".", ","}) ? take_digits(text) : "";
  const bool morning = take_any(text, {" AM", " am", "AM", "am"});
  if (morning || take_any(text, {" PM", " pm", "PM", "pm"})) {
    if (hour.value > 12) return false;
    hour.value = (hour.value % 12) + (morning ? 0 : 12);
  }
  if (minute.digits != 2 || second.digits != 2) return false;
  if (hour.value > 23 || minute.value > 59 || second.value > 59) return false;
  absl::StrAppend(&plain, two_digits(hour.value), ":", two_digits(minute.value), ":",
                  two_digits(second.value), fraction.empty() ? "" : ".", fraction);
  return true;
}

bool read_zone(std::string_view text, std::string& plain) {
  ConsumePrefix(&text, " ");
  if (is_any_of(text, {"Z", "UTC", "GMT"})) text = "+00";
  const std::string_view sign = text.substr(0, 1);
  if (!take_any(text, {"+", "-"})) return false;
  DatePart offset = take_number(text);
  if (offset.digits == 2) {
    const DatePart minutes = ConsumePrefix(&text, ":") ? take_number(text) : DatePart{.digits = 2};
    offset = {.value = (offset.value * 100) + minutes.value, .digits = 2 + minutes.digits};
  }
  if (!text.empty() || offset.digits != 4 || offset.value > 1559 || offset.value % 100 > 59) {
    return false;
  }
  absl::StrAppend(&plain, sign, two_digits(offset.value / 100), ":",
                  two_digits(offset.value % 100));
  return true;
}

}  // namespace

std::optional<NumberShape> read_number(std::string_view text, char decimal_mark,
                                       std::string& plain) {
  const bool negative = take_minus(text);
  const bool plus = !negative && ConsumePrefix(&text, "+");
  NumberShape shape;
  if (is_any_of(text, {"nan", "inf", "infinity"})) {
    plain = is_any_of(text, {"nan"}) ? "NaN" : negative ? "-Infinity" : "Infinity";
    return NumberShape{.floating = true};
  }
  if (!take_whole_part(text, decimal_mark, plain)) return std::nullopt;
  const size_t whole_digits = plain.size();
  if (ConsumePrefix(&text, {&decimal_mark, 1})) plain += take_digits(text);
  if (plain.empty() || plain.size() > 1000) return std::nullopt;
  shape.places = static_cast<int>(plain.size() - whole_digits);

  int exponent = 0;
  const bool has_exponent = take_any(text, {"e", "E"});
  if (has_exponent ? text.size() > 4 || !absl::SimpleAtoi(text, &exponent) : !text.empty()) {
    return std::nullopt;
  }
  shape.code_like =
      whole_digits > 1 && (plain.front() == '0' || (shape.places == 0 && has_exponent) ||
                           (shape.places == 0 && plus && whole_digits > 6));
  shape.floating = std::abs(exponent) > kMaxDecimalDigits;
  if (shape.floating) {
    if (shape.places > 0) plain.insert(whole_digits, 1, '.');
    absl::StrAppend(&plain, "e", exponent);
  } else {
    write_out(plain, exponent, shape);
  }
  if (negative) plain.insert(0, 1, '-');
  return shape;
}

std::optional<MomentShape> read_moment(std::string_view text, DateOrder order, std::string& plain) {
  plain.clear();
  if (!take_date(text, order, plain)) return std::nullopt;
  if (text.empty()) return MomentShape{};
  plain += ' ';
  if (!take_any(text, {"T", ", ", " "}) || !take_time(text, plain)) return std::nullopt;
  if (!text.empty() && !read_zone(text, plain)) return std::nullopt;
  return MomentShape{.has_time = true, .has_zone = !text.empty()};
}

bool read_time(std::string_view text, std::string& plain) {
  constexpr std::string_view kEndOfDay = "24:00:00";
  plain = text == kEndOfDay ? kEndOfDay : "";
  return !plain.empty() || (take_time(text, plain) && text.empty());
}

bool is_truth_word(std::string_view text) { return is_any_of(text, {"true", "false"}); }

bool looks_like_value(std::string_view text) {
  std::string plain;
  return read_number(text, '.', plain) || read_number(text, ',', plain) ||
         read_moment(text, DateOrder::DayFirst, plain) ||
         read_moment(text, DateOrder::MonthFirst, plain) || read_time(text, plain) ||
         is_truth_word(text);
}

bool is_almost_a_value(std::string_view text) {
  std::string plain;
  for (const std::string_view sign : {"$", "\u20AC", "\u00A3", "\u00A5", "%"}) {
    const size_t at = text.find(sign);
    if (at == std::string_view::npos) continue;
    std::string bare = std::string(text).erase(at, sign.size());
    absl::StripAsciiWhitespace(&bare);
    return read_number(bare, '.', plain) || read_number(bare, ',', plain);
  }
  if (text.size() < 6 || text.size() > 9) return false;
  const std::string full = std::string(text).insert(text.size() - 2, "20");
  return read_moment(full, DateOrder::DayFirst, plain) ||
         read_moment(full, DateOrder::MonthFirst, plain);
}

bool is_null_word(std::string_view text) {
  return text.size() <= 4 && is_any_of(text, {"null", "na", "n/a", "#n/a", "\\N"});
}

}  // namespace sextant
