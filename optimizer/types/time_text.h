#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "optimizer/types/value.h"

// Dates, times and intervals as PostgreSQL writes them. Readers take the spellings that are not
// ambiguous, and throw InvalidArgument or OutOfRange.

namespace sextant {

// A date, time or timestamp. What the type has no place for, such as a zone, is ignored.
int64_t parse_datetime(DataType type, std::string_view text);
Interval parse_interval(std::string_view text);

std::string format_datetime(DataType type, int64_t value);
std::string format_interval(Interval interval);

}  // namespace sextant
