#include "optimizer/types/calendar.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "optimizer/types/decimal.h"
#include "optimizer/types/text_errors.h"

namespace sextant {
namespace {

using enum TimeField;

constexpr auto kFieldNames = std::to_array<std::pair<std::string_view, TimeField>>({
    {"year", Year},
    {"month", Month},
    {"day", Day},
    {"hour", Hour},
    {"minute", Minute},
    {"second", Second},
    {"week", Week},
    {"quarter", Quarter},
    {"millisecond", Millisecond},
    {"microsecond", Microsecond},
    {"decade", Decade},
    {"century", Century},
    {"centuries", Century},
    {"millennium", Millennium},
    {"millennia", Millennium},
    {"dow", DayOfWeek},
    {"dayofweek", DayOfWeek},
    {"isodow", IsoDayOfWeek},
    {"doy", DayOfYear},
    {"dayofyear", DayOfYear},
    {"isoyear", IsoYear},
    {"epoch", Epoch},
    {"y", Year},
    {"yr", Year},
    {"mon", Month},
    {"w", Week},
    {"d", Day},
    {"h", Hour},
    {"hr", Hour},
    {"m", Minute},
    {"min", Minute},
    {"s", Second},
    {"sec", Second},
    {"ms", Millisecond},
    {"msec", Millisecond},
    {"us", Microsecond},
    {"usec", Microsecond},
});

}  // namespace

int64_t days_in_month(int64_t year, int64_t month) {
  const CivilDate next = month == 12 ? CivilDate{year + 1, 1, 1} : CivilDate{year, month + 1, 1};
  return to_days(next) - to_days({year, month, 1});
}

std::optional<int64_t> checked_days(CivilDate date) {
  if (!std::in_range<int32_t>(date.year) || date.month < 1 || date.month > 12 || date.day < 1 ||
      date.day > days_in_month(date.year, date.month) || !is_valid_date(to_days(date))) {
    return std::nullopt;
  }
  return to_days(date);
}

std::string_view month_name(int64_t month) {
  static constexpr std::array<std::string_view, 12> kNames{
      "January", "February", "March",     "April",   "May",      "June",
      "July",    "August",   "September", "October", "November", "December"};
  return kNames[month - 1];
}

int64_t add_interval(int64_t timestamp, Interval interval) {
  int64_t days = date_of(timestamp);
  if (interval.months != 0) {
    const CivilDate date = to_civil(days);
    const int64_t months = (date.year * kMonthsPerYear) + date.month - 1 + interval.months;
    const int64_t year = floor_divide(months, kMonthsPerYear);
    const int64_t month = floor_modulo(months, kMonthsPerYear) + 1;
    days = to_days({year, month, std::min(date.day, days_in_month(year, month))});
  }
  const Int128 sum =
      (Int128{days + interval.days} * kMicrosPerDay) + time_of(timestamp) + interval.micros;
  if (!is_valid_timestamp(sum)) fail_out_of_range(kTimestamp);
  return static_cast<int64_t>(sum);
}

Interval checked_interval(Int128 months, Int128 days, Int128 micros) {
  if (magnitude(months) > INT32_MAX || magnitude(days) > INT32_MAX ||
      magnitude(micros) > INT64_MAX) {
    fail_out_of_range(kInterval);
  }
  return {static_cast<int32_t>(months), static_cast<int32_t>(days), static_cast<int64_t>(micros)};
}

Interval add_intervals(Interval a, Interval b) {
  return checked_interval(Int128{a.months} + b.months, Int128{a.days} + b.days,
                          Int128{a.micros} + b.micros);
}

Interval fractional_interval(long double months, long double days, long double micros) {
  const auto whole = [](long double amount) {
    if (!std::isless(std::abs(amount), 1e30L)) fail_out_of_range(kInterval);
    return static_cast<Int128>(amount);
  };
  // Rounding makes a third of a month exactly ten days, and not 9.999... days.
  const long double spare_days =
      std::round((months - std::trunc(months)) * kDaysPerMonth * 1e6L) / 1e6L;
  const long double spare_micros =
      std::round((days - std::trunc(days) + spare_days - std::trunc(spare_days)) * kMicrosPerDay);
  return checked_interval(whole(months),
                          whole(days) + whole(spare_days) + (whole(spare_micros) / kMicrosPerDay),
                          whole(std::rint(micros)) + (whole(spare_micros) % kMicrosPerDay));
}

std::optional<TimeField> find_time_field(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  std::string_view singular = lower;
  if (singular.size() > 2 && singular.ends_with('s')) singular.remove_suffix(1);
  for (const auto& [spelling, field] : kFieldNames) {
    if (spelling == lower || spelling == singular) return field;
  }
  return std::nullopt;
}

std::optional<Interval> unit_interval(TimeField field) {
  switch (field) {
    case Microsecond: return Interval{.micros = 1};
    case Millisecond: return Interval{.micros = 1000};
    case Second: return Interval{.micros = kMicrosPerSecond};
    case Minute: return Interval{.micros = kMicrosPerMinute};
    case Hour: return Interval{.micros = kMicrosPerHour};
    case Day: return Interval{.days = 1};
    case Week: return Interval{.days = kDaysPerWeek};
    case Month: return Interval{.months = 1};
    case Quarter: return Interval{.months = 3};
    case Year: return Interval{.months = 12};
    case Decade: return Interval{.months = 120};
    case Century: return Interval{.months = 1200};
    case Millennium: return Interval{.months = 12'000};
    default: return std::nullopt;
  }
}

}  // namespace sextant
