#include <algorithm>
#include <array>
#include <cmath>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

enum class Rounding : uint8_t { Nearest, TowardZero, Down, Up };

Int128 divide_by_power_of_ten(Int128 value, int64_t exponent, Rounding mode) {
  if (exponent > kMaxDecimalDigits) return 0;
  const Int128 unit = kPowersOfTen[exponent];
  switch (mode) {
    case Rounding::Nearest: return divide_rounding(value, unit);
    case Rounding::Down: return (value / unit) - (value % unit < 0 ? 1 : 0);
    case Rounding::Up: return (value / unit) + (value % unit > 0 ? 1 : 0);
    case Rounding::TowardZero: break;
  }
  return value / unit;
}

double round_float(double value, Rounding mode) {
  switch (mode) {
    case Rounding::Nearest: return std::rint(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::TowardZero: break;
  }
  return std::trunc(value);
}

double round_float_to(double value, int64_t places, Rounding mode) {
  const double unit = std::pow(10.0, std::abs(places));
  const double scaled = places >= 0 ? value * unit : value / unit;
  if (!std::isfinite(scaled)) return value;
  const double whole = mode == Rounding::Nearest ? std::round(scaled) : std::trunc(scaled);
  if (whole == 0) return whole;
  return places >= 0 ? whole / unit : whole * unit;
}

// Given a number of places, as in round(x, 2), the result keeps the scale of x, since the number of
// places may vary from row to row.
template <Rounding Mode>
std::optional<Signature> resolve_rounding(std::span<const DataType> arguments) {
  const bool takes_places = Mode == Rounding::Nearest || Mode == Rounding::TowardZero;
  if (arguments.empty() || arguments.size() > (takes_places ? 2 : 1)) return std::nullopt;
  const DataType type = arguments[0];
  if (!type.is_numeric() || type.is_float() || (type.is_integer() && arguments.size() == 1)) {
    return arguments.size() == 1 ? resolve_fixed(arguments, {kFloat64}, kFloat64)
                                 : resolve_fixed(arguments, {kFloat64, kInt64}, kFloat64);
  }
  const DataType exact = as_decimal(type);
  if (arguments.size() == 1)
    return Signature{{exact}, capped_decimal(integer_digits(exact) + 1, 0)};
  if (!resolve_fixed(arguments.subspan(1), {kInt64}, kInt64)) return std::nullopt;
  return Signature{{exact, kInt64},
                   capped_decimal(exact.precision + 1, exact.scale),
                   exact.precision == kMaxDecimalDigits};
}

template <Rounding Mode>
KernelPointer rounding_kernel(const Signature& signature, Constants /*constants*/) {
  return row_kernel([type = signature.arguments[0]](Arguments args, size_t row,
                                                    VectorBuffer& result) {
    constexpr int64_t kMaxPlaces = 400;
    const int64_t places =
        args.size() == 1 ? 0 : std::clamp(args[1].at<int64_t>(row), -kMaxPlaces, kMaxPlaces);
    if (type.is_float()) {
      const double value = args[0].at<double>(row);
      write_result(
          result, row,
          args.size() == 1 ? round_float(value, Mode) : round_float_to(value, places, Mode));
      return;
    }
    const int64_t dropped = std::max<int64_t>(0, type.scale - places);
    const Int128 units = divide_by_power_of_ten(exact_at(args[0], row), dropped, Mode);
    set_exact(result, row, args.size() == 1 || units == 0 ? units : units * kPowersOfTen[dropped]);
  });
}

template <Rounding Mode>
constexpr ScalarFunction define_rounding(std::string_view name, std::string_view substrait_name) {
  return {.name = name,
          .substrait_name = substrait_name,
          .resolve = resolve_rounding<Mode>,
          .make_kernel = rounding_kernel<Mode>,
          .cost = 8};
}

constexpr std::array kRoundingFunctions{
    define_rounding<Rounding::Nearest>("round", "round"),
    define_rounding<Rounding::TowardZero>("trunc", ""),
    define_rounding<Rounding::Down>("floor", "floor"),
    define_rounding<Rounding::Up>("ceil", "ceil"),
};

}  // namespace

std::span<const ScalarFunction> rounding_functions() { return kRoundingFunctions; }

}  // namespace sextant
