#include "optimizer/types/time_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

class TimeReader {
 public:
  TimeReader(DataType type, std::string_view text)
      : type_(type), text_(text), rest_(absl::StripAsciiWhitespace(text)) {}

  int64_t datetime() {
    const bool has_date = type_ != kTime || !at_clock();
    CivilDate civil = has_date ? date() : CivilDate{};
    if (!take('T')) skip(" ,");
    const int64_t time = at_digit() ? time_of_day() : 0;
    const int64_t offset = zone();
    if (take_word("bc")) civil.year = 1 - civil.year;
    if (!rest_.empty()) fail();

    const std::optional<int64_t> days = checked_days(civil);
    if (!days) fail_out_of_range(type_, text_);
    if (type_ == kDate) return *days;
    if (type_ == kTime) return time;
    const int64_t micros = midnight_of(*days) + time - (type_ == kTimestampTz ? offset : 0);
    if (!is_valid_timestamp(micros)) fail_out_of_range(type_, text_);
    return micros;
  }

  Interval interval() {
    if (take('P')) return iso_interval();
    skip("@ ");
    Interval sum = interval_term();
    for (skip(" ,"); !rest_.empty(); skip(" ,")) {
      if (take_word("ago") && rest_.empty()) return {-sum.months, -sum.days, -sum.micros};
      sum = add_intervals(sum, interval_term());
    }
    return sum;
  }

 private:
  [[noreturn]] void fail() const {
    if (type_ == kInterval) fail_to_parse(type_, text_, "write it like 1 year 2 days 03:04:05");
    if (type_ == kTime) fail_to_parse(type_, text_, "write it as HH:MM:SS");
    fail_to_parse(type_, text_,
                  type_ == kDate ? "write it as YYYY-MM-DD" : "write it as YYYY-MM-DD HH:MM:SS");
  }

  bool at_digit() const { return !rest_.empty() && absl::ascii_isdigit(rest_.front()); }
  bool at_clock() const {
    const size_t end = rest_.find_first_not_of("0123456789");
    return end != std::string_view::npos && rest_[end] == ':';
  }
  bool take(char expected) {
    if (rest_.empty() || absl::ascii_toupper(rest_.front()) != expected) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  std::string_view take_while(bool (*accepts)(unsigned char)) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, accepts));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool take_word(std::string_view word) {
    const std::string_view before = rest_;
    skip(" ");
    if (absl::EqualsIgnoreCase(take_while(absl::ascii_isalpha), word)) return true;
    rest_ = before;
    return false;
  }
  int sign() {
    if (take('-')) return -1;
    take('+');
    return 1;
  }

  struct Digits {
    int64_t value = 0;
    size_t count = 0;
  };
  Digits digits() {
    const std::string_view taken = take_while(absl::ascii_isdigit);
    if (taken.empty()) fail();
    if (taken.size() > kMaxInt64DecimalDigits) fail_out_of_range(type_, text_);
    Digits result{.count = taken.size()};
    for (const char digit : taken) result.value = (result.value * 10) + (digit - '0');
    return result;
  }
  long double fraction() {
    if (!take('.')) return 0;
    long double value = 0;
    long double place = 1;
    for (const char digit : take_while(absl::ascii_isdigit)) {
      place /= 10;
      value += place * (digit - '0');
    }
    return value;
  }
  long double amount() {
    const int64_t whole = rest_.starts_with('.') ? 0 : digits().value;
    return static_cast<long double>(whole) + fraction();
  }

  int64_t named_month() {
    const std::string_view word = take_while(absl::ascii_isalpha);
    for (int64_t month = 1; month <= kMonthsPerYear; ++month) {
      if (word.size() >= 3 && absl::StartsWithIgnoreCase(month_name(month), word)) return month;
    }
    fail();
  }
  Digits next_date_part() {
    skip("-/., ");
    return digits();
  }
  int64_t full_year(Digits year) const {
    if (year.count < 4 || year.value == 0) fail();
    return year.value;
  }
  // The year must come first, unless the month is written as a name, as in 5 Jan 2024.
  CivilDate date() {
    if (!at_digit()) {
      const int64_t month = named_month();
      const int64_t day = next_date_part().value;
      return {full_year(next_date_part()), month, day};
    }
    const Digits first = digits();
    if (first.count == 8) return {first.value / 10'000, first.value / 100 % 100, first.value % 100};
    skip("-/. ");
    const bool named = !at_digit();
    const int64_t month = named ? named_month() : digits().value;
    const Digits last = next_date_part();
    if (named && first.count <= 2) return {full_year(last), month, first.value};
    return {full_year(first), month, last.value};
  }

  Int128 clock() {
    const int64_t hours = digits().value;
    if (!take(':')) fail();
    const int64_t minutes = digits().value;
    const int64_t seconds = take(':') ? digits().value : 0;
    if (minutes > 59 || seconds > 60) fail_out_of_range(type_, text_);
    const int64_t micros = (minutes * kMicrosPerMinute) + (seconds * kMicrosPerSecond) +
                           std::llrint(fraction() * kMicrosPerSecond);
    return (Int128{hours} * kMicrosPerHour) + micros;
  }
  int64_t time_of_day() {
    constexpr int64_t kHalfDay = kMicrosPerDay / 2;
    const Int128 read = clock();
    if (read > kMicrosPerDay) fail_out_of_range(type_, text_);
    const auto time = static_cast<int64_t>(read);
    const bool afternoon = take_word("pm");
    if (!afternoon && !take_word("am")) return time;
    if (time >= kHalfDay + kMicrosPerHour) fail_out_of_range(type_, text_);
    return (time % kHalfDay) + (afternoon ? kHalfDay : 0);
  }
  int64_t zone() {
    if (take_word("z") || take_word("utc") || take_word("gmt")) return 0;
    skip(" ");
    if (!rest_.starts_with('+') && !rest_.starts_with('-')) return 0;
    const int direction = sign();
    const Digits lead = digits();
    const int64_t hours = lead.count > 2 ? lead.value / 100 : lead.value;
    int64_t minutes = lead.count > 2 ? lead.value % 100 : 0;
    if (take(':')) minutes = digits().value;
    if (hours > 15 || minutes > 59) fail_out_of_range(type_, text_);
    return direction * ((hours * kMicrosPerHour) + (minutes * kMicrosPerMinute));
  }

  Interval times(long double count, std::optional<TimeField> field) const {
    const std::optional<Interval> unit = field.and_then(unit_interval);
    if (!unit) fail();
    const long double months = count * unit->months;
    return fractional_interval(unit->months > 1 ? std::rint(months) : months, count * unit->days,
                               count * static_cast<long double>(unit->micros));
  }
  Interval interval_term() {
    const int direction = sign();
    if (at_clock()) return checked_interval(0, 0, direction * clock());
    const long double count = direction * amount();
    if (take('-')) {
      return add_intervals(times(count, TimeField::Year),
                           times(direction * amount(), TimeField::Month));
    }
    skip(" ");
    const std::string_view unit = take_while(absl::ascii_isalpha);
    if (!unit.empty()) return times(count, find_time_field(unit));
    return times(count, rest_.empty() ? TimeField::Second : TimeField::Day);
  }
  // Reads an ISO 8601 duration such as P1Y2M3DT4H5M6S, after its P.
  Interval iso_interval() {
    Interval sum;
    bool in_time = false;
    if (rest_.empty()) fail();
    while (!rest_.empty()) {
      in_time = take('T') || in_time;
      const int direction = sign();
      const long double count = direction * amount();
      std::optional<TimeField> field = find_time_field(rest_.substr(0, 1));
      if (field == TimeField::Minute && !in_time) field = TimeField::Month;
      sum = add_intervals(sum, times(count, field));
      rest_.remove_prefix(1);
    }
    return sum;
  }

  DataType type_;
  std::string_view text_;
  std::string_view rest_;
};

std::string format_clock(uint64_t micros) {
  const auto two_digits = [](uint64_t number) { return absl::Dec(number, absl::kZeroPad2); };
  std::string text = absl::StrCat(two_digits(micros / kMicrosPerHour), ":",
                                  two_digits(micros / kMicrosPerMinute % 60), ":",
                                  two_digits(micros / kMicrosPerSecond % 60));
  if (micros % kMicrosPerSecond != 0) {
    absl::StrAppend(&text, ".", absl::Dec(micros % kMicrosPerSecond, absl::kZeroPad6));
    text.erase(text.find_last_not_of('0') + 1);
  }
  return text;
}

}  // namespace

int64_t parse_datetime(DataType type, std::string_view text) {
  return TimeReader(type, text).datetime();
}

Interval parse_interval(std::string_view text) { return TimeReader(kInterval, text).interval(); }

std::string format_datetime(DataType type, int64_t value) {
  if (type == kTime) return format_clock(value);
  const CivilDate date = to_civil(type == kDate ? value : date_of(value));
  std::string text = absl::StrCat(
      absl::Dec(date.year > 0 ? date.year : 1 - date.year, absl::kZeroPad4), "-",
      absl::Dec(date.month, absl::kZeroPad2), "-", absl::Dec(date.day, absl::kZeroPad2));
  if (type != kDate) absl::StrAppend(&text, " ", format_clock(time_of(value)));
  if (type == kTimestampTz) text += "+00";
  if (date.year <= 0) text += " BC";
  return text;
}

std::string format_interval(Interval interval) {
  std::string text;
  bool after_negative = false;
  const auto begin_part = [&](int64_t amount) {
    if (!text.empty()) text += ' ';
    if (after_negative && amount > 0) text += '+';
    after_negative = amount < 0;
  };
  const auto add_part = [&](int64_t amount, std::string_view unit) {
    if (amount == 0) return;
    begin_part(amount);
    absl::StrAppend(&text, amount, " ", unit, amount == 1 ? "" : "s");
  };
  add_part(interval.months / kMonthsPerYear, "year");
  add_part(interval.months % kMonthsPerYear, "mon");
  add_part(interval.days, "day");
  if (interval.micros != 0 || text.empty()) {
    begin_part(interval.micros);
    absl::StrAppend(&text, interval.micros < 0 ? "-" : "",
                    format_clock(static_cast<uint64_t>(magnitude(interval.micros))));
  }
  return text;
}

}  // namespace sextant
