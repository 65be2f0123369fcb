#pragma once

#include "optimizer/types/data_type.h"
#include "optimizer/types/ordering.h"

// Lengths of time in microseconds, as estimates compute with them.

namespace sextant {

inline constexpr double kHourLength = kMicrosPerHour;
inline constexpr double kDayLength = kMicrosPerDay;
inline constexpr double kWeekLength = 7 * kDayLength;

// Of a step of one in a date or a timestamp. 1 for any other type.
constexpr double unit_length(DataType type) { return type.id == TypeId::Date ? kDayLength : 1; }

// Of a slot in the timeline of a column.
constexpr double slot_length(DataType type) {
  return type.id == TypeId::Date ? kDayLength : kHourLength;
}

}  // namespace sextant
