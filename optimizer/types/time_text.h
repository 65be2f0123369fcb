#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "optimizer/types/value.h"

// Dates, times and intervals as PostgreSQL writes them. The parse functions accept only unambiguous
// spellings, and throw InvalidArgument or OutOfRange.

namespace sextant {

// Parses a date, time or timestamp. Parts of the text that the type cannot hold, such as a time
// zone, are ignored.
int64_t parse_datetime(DataType type, std::string_view text);
Interval parse_interval(std::string_view text);

std::string format_datetime(DataType type, int64_t value);
std::string format_interval(Interval interval);

}  // namespace sextant
