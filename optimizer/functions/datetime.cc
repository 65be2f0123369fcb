#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <array>
#include <cmath>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/time_fields.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

Timestamp truncate_to(Interval unit, Timestamp at) {
  if (unit.micros != 0) return {at.micros - floor_modulo(at.micros, unit.micros)};
  const int64_t days = date_of(at.micros);
  // Weeks begin on Monday.
  if (unit.days != 0) return {midnight_of(days - floor_modulo(day_of_week(days - 1), unit.days))};
  const CivilDate date = to_civil(days);
  // Centuries and millennia begin with their year 1.
  const int64_t origin = unit.months > 10 * kMonthsPerYear ? kMonthsPerYear : 0;
  int64_t months = (date.year * kMonthsPerYear) + date.month - 1;
  months -= floor_modulo(months - origin, unit.months);
  return {midnight_of(
      to_days({floor_divide(months, kMonthsPerYear), floor_modulo(months, kMonthsPerYear) + 1}))};
}

Timestamp truncate_timestamp(std::string_view name, Timestamp at) {
  const std::optional<Interval> unit = unit_interval(require_time_field(name));
  if (!unit) fail_argument(absl::StrCat("cannot truncate to ", quoted_excerpt(name)));
  return truncate_to(*unit, at);
}

std::optional<Interval> literal_unit(Constants constants) {
  if (constants[0] == nullptr || constants[0]->is_null()) return std::nullopt;
  return find_time_field(constants[0]->as_string()).and_then(unit_interval);
}

using Truncation = PlainOverloads<Failure::Possible, truncate_timestamp>;

KernelPointer truncation_kernel(const Signature& signature, Constants constants) {
  const std::optional<Interval> unit = literal_unit(constants);
  if (!unit) return Truncation::make_kernel(signature);
  return row_kernel([unit = *unit](Arguments args, size_t row, VectorBuffer& result) {
    write_result(result, row, truncate_to(unit, read_argument<Timestamp>(args[1], row)));
  });
}

Timestamp checked_timestamp(Int128 micros) {
  if (!is_valid_timestamp(micros)) fail_out_of_range(kTimestamp);
  return {static_cast<int64_t>(micros)};
}

Timestamp bin_timestamp(Interval stride, Timestamp at, Timestamp origin) {
  const Int128 width = length_in_micros(stride);
  if (stride.months != 0 || width <= 0)
    fail_argument("date_bin needs a positive stride without months or years");
  const Int128 excess = (Int128{at.micros} - origin.micros) % width;
  return checked_timestamp(at.micros - (excess < 0 ? excess + width : excess));
}

// Subtracts field by field, borrowing the days of the earlier date's month.
Interval age_between(Timestamp later, Timestamp earlier) {
  if (later.micros < earlier.micros) {
    const Interval reversed =
        age_between(earlier, later);  // NOLINT(readability-suspicious-call-argument)
    return {-reversed.months, -reversed.days, -reversed.micros};
  }
  const CivilDate to = to_civil(date_of(later.micros));
  const CivilDate from = to_civil(date_of(earlier.micros));
  const int64_t micros = time_of(later.micros) - time_of(earlier.micros);
  const int64_t days = to.day - from.day - (micros < 0 ? 1 : 0);
  const int64_t months = ((to.year - from.year) * kMonthsPerYear) + to.month - from.month;
  return checked_interval(months - (days < 0 ? 1 : 0),
                          days + (days < 0 ? days_in_month(from.year, from.month) : 0),
                          time_of(micros));
}

Date make_date(int64_t year, int64_t month, int64_t day) {
  const std::optional<int64_t> days = checked_days({year < 0 ? year + 1 : year, month, day});
  if (year == 0 || !days) fail_out_of_range(kDate, absl::StrCat(year, "-", month, "-", day));
  return {*days};
}

Time make_time(int64_t hour, int64_t minute, double second) {
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || std::isnan(second) || second < 0 ||
      second > 60) {
    fail_out_of_range(kTime, absl::StrCat(hour, ":", minute, ":", second));
  }
  return {(hour * kMicrosPerHour) + (minute * kMicrosPerMinute) +
          std::llrint(second * kMicrosPerSecond)};
}

Timestamp make_timestamp(int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
                         double second) {
  return checked_timestamp(midnight_of(make_date(year, month, day).days) +
                           make_time(hour, minute, second).micros);
}

Date last_day_of_month(Timestamp at) {
  const CivilDate date = to_civil(date_of(at.micros));
  return {to_days({date.year, date.month, days_in_month(date.year, date.month)})};
}

// Defines a function such as now(). It has no kernel: the evaluator supplies the statement's time,
// cast to `Type`.
template <DataType Type>
constexpr ScalarFunction define_current(std::string_view name) {
  return {
      .name = name,
      .resolve =
          [](std::span<const DataType> arguments) { return resolve_fixed(arguments, {}, Type); },
      .volatility = Volatility::Stable,
      .trait = ScalarTrait::CurrentTime,
      .cost = 0};
}

constexpr std::array kDatetimeFunctions{
    ScalarFunction{
        .name = "date_trunc",
        .resolve = Truncation::resolve,
        .make_kernel = truncation_kernel,
        .is_safe_with = [](const Signature&,
                           Constants constants) { return literal_unit(constants).has_value(); },
        .trait = ScalarTrait::Truncation,
        .cost = 15},
    define<Failure::Possible, bin_timestamp>({.name = "date_bin", .cost = 15}),
    define<Failure::Impossible, age_between>({.name = "age", .cost = 30}),
    define<Failure::Possible, make_date>({.name = "make_date", .cost = 15}),
    define<Failure::Possible, make_time>({.name = "make_time", .cost = 5}),
    define<Failure::Possible, make_timestamp>({.name = "make_timestamp", .cost = 20}),
    define<Failure::Impossible, last_day_of_month>({.name = "last_day", .cost = 20}),
    define_current<kTimestampTz>("now"),
    define_current<kTimestamp>("localtimestamp"),
    define_current<kDate>("current_date"),
    define_current<kTime>("localtime"),
};

}  // namespace

std::span<const ScalarFunction> datetime_functions() { return kDatetimeFunctions; }

}  // namespace sextant
