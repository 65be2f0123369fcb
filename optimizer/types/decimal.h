#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "optimizer/types/value.h"

// Exact numbers. A decimal is held as an integer, its value times ten to its scale. Halves round
// away from zero.

namespace sextant {

__extension__ using UInt128 = unsigned __int128;

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// The narrowest decimal type that holds every value of an integer or decimal type.
constexpr DataType as_decimal(DataType type) {
  switch (type.id) {
    case TypeId::Int16: return DataType::decimal(5, 0);
    case TypeId::Int32: return DataType::decimal(10, 0);
    case TypeId::Int64: return DataType::decimal(19, 0);
    default: return type;
  }
}

constexpr int integer_digits(DataType type) { return as_decimal(type).precision - type.scale; }

constexpr DataType capped_decimal(int precision, int scale) {
  return DataType::decimal(std::clamp(precision, 1, kMaxDecimalDigits), scale);
}

// The unscaled values that an integer or decimal type holds.
struct ExactRange {
  Int128 min;
  Int128 max;

  constexpr bool contains(Int128 value) const { return value >= min && value <= max; }
};

constexpr ExactRange exact_range(DataType type) {
  switch (type.id) {
    case TypeId::Int16: return {INT16_MIN, INT16_MAX};
    case TypeId::Int32: return {INT32_MIN, INT32_MAX};
    case TypeId::Int64: return {INT64_MIN, INT64_MAX};
    default: return {1 - kPowersOfTen[type.precision], kPowersOfTen[type.precision] - 1};
  }
}

constexpr bool fits_in_int64(Int128 value) { return value == static_cast<int64_t>(value); }

constexpr UInt128 magnitude(Int128 value) {
  return value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value);
}

// The divisor must not be zero.
constexpr Int128 divide_rounding(Int128 dividend, Int128 divisor) {
  const UInt128 size = magnitude(divisor);
  const UInt128 quotient = (magnitude(dividend) + (size / 2)) / size;
  return static_cast<Int128>((dividend < 0) != (divisor < 0) ? -quotient : quotient);
}

// These round once, and give nothing if the result has more than 38 digits.
std::optional<Int128> multiply_divide(Int128 a, Int128 b, Int128 divisor);
// Computes dividend * 10^shift / divisor.
std::optional<Int128> divide_shifted(Int128 dividend, int shift, Int128 divisor);

// Returns the double that is nearest to the decimal.
double decimal_to_double(Int128 unscaled, int scale);

}  // namespace sextant
