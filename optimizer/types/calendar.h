#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "optimizer/types/ordering.h"

// The proleptic Gregorian calendar, in UTC. Year 0 is 1 BC.

namespace sextant {

inline constexpr int64_t kMonthsPerYear = 12;
inline constexpr int64_t kDaysPerWeek = 7;

// Dates range from 4714 BC to AD 294246, so that every date is also a valid timestamp.
inline constexpr int64_t kMinDate = -2'440'588;
inline constexpr int64_t kMaxDate = 106'751'981;

constexpr bool is_valid_date(Int128 days) { return days >= kMinDate && days <= kMaxDate; }
constexpr bool is_valid_timestamp(Int128 micros) {
  return micros >= Int128{kMinDate} * kMicrosPerDay &&
         micros < Int128{kMaxDate + 1} * kMicrosPerDay;
}

// These two require a positive divisor.
constexpr int64_t floor_divide(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}
constexpr int64_t floor_modulo(int64_t dividend, int64_t divisor) {
  return (dividend % divisor) + (dividend % divisor < 0 ? divisor : 0);
}

constexpr int64_t date_of(int64_t timestamp) { return floor_divide(timestamp, kMicrosPerDay); }
constexpr int64_t time_of(int64_t timestamp) { return floor_modulo(timestamp, kMicrosPerDay); }
// The result wraps around if the date is not valid.
constexpr int64_t midnight_of(int64_t date) {
  return static_cast<int64_t>(static_cast<uint64_t>(date) * kMicrosPerDay);
}

struct CivilDate {
  int64_t year = 1970;
  int64_t month = 1;
  int64_t day = 1;
};

// to_days and to_civil count in 400-year eras. Their years begin in March, which puts the leap day
// last.
inline constexpr int64_t kDaysPerEra = 146'097;
inline constexpr int64_t kDaysFromEraToEpoch = 719'468;

constexpr int64_t to_days(CivilDate date) {
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  const int64_t year_of_era = floor_modulo(year, 400);
  const int64_t day_of_year = (((153 * ((date.month + 9) % 12)) + 2) / 5) + date.day - 1;
  return (floor_divide(year, 400) * kDaysPerEra) + (year_of_era * 365) + (year_of_era / 4) -
         (year_of_era / 100) + day_of_year - kDaysFromEraToEpoch;
}

constexpr CivilDate to_civil(int64_t days) {
  const int64_t shifted = days + kDaysFromEraToEpoch;
  const auto quarters = (4 * static_cast<uint32_t>(floor_modulo(shifted, kDaysPerEra))) + 3;
  const uint32_t century = quarters / uint32_t{kDaysPerEra};
  const uint32_t quarters_of_century = (quarters % uint32_t{kDaysPerEra}) | 3U;
  const uint32_t day_of_year = quarters_of_century % 1461 / 4;
  const uint32_t month = ((5 * day_of_year) + 2) / 153;
  const uint32_t year = (100 * century) + (quarters_of_century / 1461) + (month >= 10 ? 1 : 0);
  return {(floor_divide(shifted, kDaysPerEra) * 400) + year, ((month + 2) % 12) + 1,
          day_of_year - (((153 * month) + 2) / 5) + 1};
}

// Sunday is 0.
constexpr int64_t day_of_week(int64_t days) { return floor_modulo(days + 4, kDaysPerWeek); }

int64_t days_in_month(int64_t year, int64_t month);
// The days since 1970-01-01, or nothing if the date does not exist or is out of range.
std::optional<int64_t> checked_days(CivilDate date);
// "January" for 1.
std::string_view month_name(int64_t month);

// These throw OutOfRange. Adding months keeps the day of the month, or takes the last day of a
// shorter month: January 31 plus 3 months is April 30.
int64_t add_interval(int64_t timestamp, Interval interval);
Interval checked_interval(Int128 months, Int128 days, Int128 micros);
Interval add_intervals(Interval a, Interval b);
// Fractions of a month become days, and fractions of a day become time.
Interval fractional_interval(long double months, long double days, long double micros);

enum class TimeField : uint8_t {
  Microsecond,
  Millisecond,
  Second,
  Minute,
  Hour,
  Day,
  Week,
  Month,
  Quarter,
  Year,
  Decade,
  Century,
  Millennium,
  // The rest are not lengths of time.
  DayOfWeek,
  IsoDayOfWeek,
  DayOfYear,
  IsoYear,
  Epoch,
};

// Accepts the usual spellings of a field, such as "hour", "hours" and "hr", and ignores case.
std::optional<TimeField> find_time_field(std::string_view name);
// The length of one unit, such as 3 months for Quarter. Nothing if the field is not a length of
// time.
std::optional<Interval> unit_interval(TimeField field);

}  // namespace sextant
