#include "optimizer/types/decimal.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "optimizer/types/number_text.h"

namespace sextant {
namespace {

struct WideProduct {
  UInt128 high;
  UInt128 low;
};

WideProduct multiply_wide(UInt128 a, UInt128 b) {
  const UInt128 a_low = static_cast<uint64_t>(a);
  const UInt128 b_low = static_cast<uint64_t>(b);
  const UInt128 first = ((a >> 64) * b_low) + ((a_low * b_low) >> 64);
  const UInt128 second = (a_low * (b >> 64)) + static_cast<uint64_t>(first);
  return {((a >> 64) * (b >> 64)) + (first >> 64) + (second >> 64), a * b};
}

}  // namespace

std::optional<Int128> multiply_divide(Int128 a, Int128 b, Int128 divisor) {
  const UInt128 size = magnitude(divisor);
  auto [remainder, quotient] = multiply_wide(magnitude(a), magnitude(b));
  if (remainder >= size) return std::nullopt;
  if (remainder == 0) {
    remainder = quotient % size;
    quotient /= size;
  } else {
    for (int bit = 0; bit < 128; ++bit) {
      remainder = (remainder << 1) | (quotient >> 127);
      quotient <<= 1;
      if (remainder >= size) {
        remainder -= size;
        quotient |= 1;
      }
    }
  }
  const UInt128 rounding = remainder >= size - remainder ? 1 : 0;
  if (quotient >= magnitude(kPowersOfTen.back()) - rounding) return std::nullopt;
  const auto result = static_cast<Int128>(quotient + rounding);
  return ((a < 0) != (b < 0)) != (divisor < 0) ? -result : result;
}

std::optional<Int128> divide_shifted(Int128 dividend, int shift, Int128 divisor) {
  if (shift > kMaxDecimalDigits) {
    if (__builtin_mul_overflow(dividend, kPowersOfTen[shift - kMaxDecimalDigits], &dividend)) {
      return std::nullopt;
    }
    shift = kMaxDecimalDigits;
  }
  return multiply_divide(dividend, kPowersOfTen[shift], divisor);
}

double decimal_to_double(Int128 unscaled, int scale) {
  // Within these limits both operands are exact, so the quotient is rounded only once.
  if (magnitude(unscaled) <= uint64_t{1} << 53 && scale <= kMaxInt64DecimalDigits) {
    return static_cast<double>(static_cast<int64_t>(unscaled)) /
           static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
  }
  // The dividend is shifted left to fill 128 bits, so the quotient has at least 60 bits, of which a
  // double keeps 53. The quotient's last bit is set if there is a remainder, so that only an exact
  // tie is rounded as a tie.
  constexpr int kMostDividedScale = 20;
  if (unscaled != 0 && scale <= kMostDividedScale) {
    const UInt128 digits = magnitude(unscaled);
    const auto high = static_cast<uint64_t>(digits >> 64);
    const int shift =
        high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(static_cast<uint64_t>(digits));
    const auto divisor = static_cast<UInt128>(kPowersOfTen[scale]);
    const UInt128 quotient = (digits << shift) / divisor;
    const bool is_exact = quotient * divisor == digits << shift;
    const double value = std::ldexp(static_cast<double>(quotient | (is_exact ? 0U : 1U)), -shift);
    return unscaled < 0 ? -value : value;
  }
  const std::string text = format_decimal(unscaled, scale);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace sextant
