#pragma once

#include <string>
#include <string_view>

#include "optimizer/types/value.h"

// Numbers as PostgreSQL reads and writes them. Readers throw InvalidArgument or OutOfRange.

namespace sextant {

int64_t parse_integer(DataType type, std::string_view text);
// Rounds to the type's scale, which for an integer type is zero. Takes an exponent.
Int128 parse_decimal(DataType type, std::string_view text);
double parse_float(DataType type, std::string_view text);

std::string format_decimal(Int128 unscaled, int scale);
// The fewest digits that read back as the same value.
std::string format_float(DataType type, double value);

}  // namespace sextant
