#pragma once

#include <string>
#include <string_view>

#include "optimizer/types/value.h"

// Numbers as PostgreSQL reads and writes them. The parse functions throw InvalidArgument or
// OutOfRange.

namespace sextant {

int64_t parse_integer(DataType type, std::string_view text);
// Rounds to the type's scale, which is zero for an integer type. Accepts an exponent, as in 1.5e3.
Int128 parse_decimal(DataType type, std::string_view text);
double parse_float(DataType type, std::string_view text);

std::string format_decimal(Int128 unscaled, int scale);
// The fewest digits that read back as the same value.
std::string format_float(DataType type, double value);

}  // namespace sextant
