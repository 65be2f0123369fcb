#pragma once

#include "optimizer/types/data_type.h"
#include "optimizer/types/ordering.h"

// Lengths of time in microseconds, as estimates compute with them.

namespace sextant {

inline constexpr double kHourLength = kMicrosPerHour;
inline constexpr double kDayLength = kMicrosPerDay;
inline constexpr double kWeekLength = 7 * kDayLength;

// The microseconds in one unit of the type: a day for a date, and 1 for a timestamp or any other
// type.
constexpr double unit_length(DataType type) { return type.id == TypeId::Date ? kDayLength : 1; }

// The microseconds in one slot of a column's timeline.
constexpr double slot_length(DataType type) {
  return type.id == TypeId::Date ? kDayLength : kHourLength;
}

}  // namespace sextant
