#include "optimizer/estimate/time_coding.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "optimizer/estimate/time_scale.h"

namespace sextant {
namespace {

constexpr size_t kDayDigits = 8;
constexpr size_t kSecondDigits = 14;
constexpr size_t kLongestText = 40;
// Numbers are taken for times only if they lie in the years 1990 to 2099.
constexpr double kFirstSecond = 631'152'000;
constexpr double kLastSecond = 4'102'444'800;
constexpr double kFirstCalendarDay = 19'900'101;
constexpr double kFirstEpochDay = kFirstSecond / 86'400;

std::optional<double> number_in(std::string_view text) {
  int64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? std::optional(static_cast<double>(number))
                                         : std::nullopt;
}

// The digits in the text, up to the 14 of yyyymmddhhmmss.
std::string digits_of(std::string_view text) {
  std::string digits;
  for (const char c : text.substr(0, kLongestText)) {
    if (absl::ascii_isdigit(c) && digits.size() < kSecondDigits) digits += c;
  }
  return digits;
}

struct CalendarReading {
  double moment = 0;
  bool is_exact = true;  // if false, as for month 13, `moment` is the next one that exists
};

CalendarReading read_calendar(std::string digits) {
  using namespace std::chrono;
  digits.resize(kSecondDigits, '0');
  const auto field = [&](size_t first, size_t length) {
    int number = 0;
    return absl::SimpleAtoi(std::string_view(digits).substr(first, length), &number) ? number : 0;
  };
  const auto start_of = [](year_month_day date) {
    return static_cast<double>(sys_days(date).time_since_epoch().count()) * kDayLength;
  };
  const int month_number = field(4, 2);
  const year_month month =
      year(field(0, 4)) / January + months(std::clamp(month_number, 1, 13) - 1);
  const year_month_day date = month / field(6, 2);
  if (month_number < 1 || month_number > 12 || field(6, 2) == 0)
    return {start_of(month / 1), false};
  if (!date.ok()) return {start_of((month + months(1)) / 1), false};
  const double seconds = (field(8, 2) * 3600.0) + (field(10, 2) * 60.0) + field(12, 2);
  return {start_of(date) + std::min(seconds * kMicrosPerSecond, kDayLength),
          field(8, 2) < 24 && field(10, 2) < 60 && field(12, 2) < 60};
}

bool is_plausible(double moment) {
  return moment >= kFirstSecond * kMicrosPerSecond && moment < kLastSecond * kMicrosPerSecond;
}

}  // namespace

std::optional<TimeCoding> TimeCoding::of(const ColumnStatistics& column, DataType type) {
  if (type.is_point_in_time()) return TimeCoding(Form::Native, type, unit_length(type));
  if (!column.min || !column.max) return {};
  const bool is_whole = type.is_integer() || (type.id == TypeId::Decimal && type.scale == 0);
  if (type != kString && !is_whole && type != kFloat64) return {};
  const bool may_be_calendar = type == kString
                                   ? column.max->as_string().size() <= kLongestText &&
                                         column.max->as_string().starts_with("20")
                                   : is_whole && column.min->to_double() >= kFirstCalendarDay;
  // The calendar reading is tried first: 2026112314 is also a plausible count of seconds, in 2034.
  if (auto calendar = may_be_calendar ? of_calendar(*column.min, *column.max) : std::nullopt)
    return calendar;
  const auto number_of = [&](const Value& value) {
    return type == kString ? number_in(value.as_string()).value_or(0) : value.to_double();
  };
  const double least = number_of(*column.min);
  const double greatest = least >= kFirstEpochDay ? number_of(*column.max) : 0;
  for (const double step : {kDayLength, 1e6, 1e3, 1.0, 1e-3}) {
    if (step == kDayLength && !type.is_integer()) continue;
    if (is_plausible(least * step) && is_plausible(greatest * step))
      return TimeCoding(Form::Epoch, type, step);
  }
  return {};
}

std::optional<TimeCoding> TimeCoding::of_calendar(const Value& least, const Value& greatest) {
  constexpr std::array<double, 4> kSteps{kDayLength, kHourLength, kMicrosPerMinute,
                                         kMicrosPerSecond};
  const std::string example = greatest.to_string();
  const size_t count = digits_of(example).size();
  if (count < kDayDigits || count % 2 != 0) return {};
  if (greatest.type() != kString && example.size() != count) return {};
  for (const Value* value : {&least, &greatest}) {
    const std::string digits = digits_of(value->to_string());
    const CalendarReading reading = read_calendar(digits);
    if (digits.size() != count || !reading.is_exact || !is_plausible(reading.moment)) return {};
  }
  TimeCoding coding(Form::Calendar, greatest.type(), kSteps[(count - kDayDigits) / 2]);
  coding.digits_ = count;
  coding.example_ = example;
  return coding;
}

DataType TimeCoding::decoded_type() const { return step_ == kDayLength ? kDate : kTimestamp; }

ColumnStatistics TimeCoding::decoded(const ColumnStatistics& column) const {
  const DataType type = decoded_type();
  // A value decodes to the last moment that it stands for, so the hour 14 becomes 14:59:59.
  const auto decode = [&](const Value& value) {
    const double end = moment_at({Point::of(value), true}) / unit_length(type);
    return Value::integer(type, std::llround(end) - 1);
  };
  ColumnStatistics result{
      .nulls = column.nulls, .distinct = column.distinct, .trend = column.trend};
  result.min = decode(*column.min);
  result.max = decode(*column.max);
  // A malformed value between the minimum and the maximum may be out of order once it is decoded.
  // Such a value is dropped.
  const auto is_in_order = [&](const Value& value, const Value* previous) {
    return compare(value, previous != nullptr ? *previous : *result.min) >= 0 &&
           compare(value, *result.max) <= 0;
  };
  for (const auto& [value, rows] : column.frequent_values) {
    auto& listed = result.frequent_values;
    if (Value time = decode(value);
        is_in_order(time, listed.empty() ? nullptr : &listed.back().value))
      listed.push_back({std::move(time), rows});
  }
  for (const auto& [upper, rows] : column.histogram) {
    auto& listed = result.histogram;
    if (Value time = decode(upper);
        is_in_order(time, listed.empty() ? nullptr : &listed.back().upper))
      listed.push_back({std::move(time), rows});
  }
  return result;
}

double TimeCoding::moment_at(Cut cut) const {
  double number = cut.point.number;
  if (form_ == Form::Epoch && type_ == kString && !std::isinf(number)) {
    constexpr double kNever = std::numeric_limits<double>::infinity();
    number = number_in(cut.point.text).value_or(cut.point.text < "1" ? -kNever : kNever);
  }
  const double first_after = cut.after ? std::floor(number) + 1 : std::ceil(number);
  if (form_ != Form::Calendar || std::isinf(number)) return first_after * step_;
  if (type_ != kString) {
    const double clamped = std::clamp(first_after, 0.0, std::pow(10, digits_) - 1);
    return read_calendar(absl::StrFormat("%0*.0f", digits_, clamped)).moment;
  }
  const std::string_view text = cut.point.text;
  if (text.empty() || !absl::ascii_isdigit(text.front()))
    return (text < example_ ? -1 : 1) * std::numeric_limits<double>::infinity();
  // A text with fewer digits sorts before all the values that begin with it. A text with more
  // digits sorts after the value that it begins with.
  const std::string digits = digits_of(text);
  const CalendarReading reading = read_calendar(digits.substr(0, digits_));
  const bool is_past = digits.size() > digits_ || (digits.size() == digits_ && cut.after);
  return reading.moment + (is_past && reading.is_exact ? step_ : 0);
}

Value TimeCoding::value_at(double moment) const {
  if (form_ != Form::Calendar) {
    constexpr double kFarthest = 9e18;
    const double number = std::clamp(std::floor(moment / step_), -kFarthest, kFarthest);
    if (type_.is_float()) return Value::floating(type_, number);
    if (type_ == kString) return Value::parse(type_, absl::StrFormat("%.0f", number));
    if (type_.id == TypeId::Decimal)
      return Value::parse(
          type_, absl::StrFormat("%.0f", std::min(number, 0.999 * std::pow(10, type_.precision))));
    const bool is_narrow = type_.representation() == Representation::Int32;
    return Value::integer(
        type_,
        std::llround(is_narrow ? std::min<double>(number, type_ == kInt16 ? INT16_MAX : INT32_MAX)
                               : number));
  }
  const auto micros = std::llround(std::min(moment, kLastSecond * kMicrosPerSecond));
  const std::string digits = digits_of(Value::integer(kTimestamp, micros).to_string());
  std::string text = example_;
  for (size_t used = 0; char& c : text) {
    if (absl::ascii_isdigit(c) && used < digits_) c = digits[used++];
  }
  return Value::parse(type_, text);
}

}  // namespace sextant
