#include <absl/random/random.h>

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

double finite_unless(double result, bool input_was_infinite) {
  if (std::isinf(result) && !input_was_infinite) fail_out_of_range(kFloat64);
  return result;
}

double square_root(double x) {
  if (x < 0) fail_argument("cannot take the square root of a negative number");
  return std::sqrt(x);
}
double cube_root(double x) { return static_cast<double>(std::cbrt(static_cast<long double>(x))); }
double exponential(double x) { return finite_unless(std::exp(x), std::isinf(x)); }
double power(double base, double exponent) {
  if (base == 0 && exponent < 0) fail_argument("zero has no negative power");
  if (base < 0 && !std::isnan(exponent) && std::floor(exponent) != exponent) {
    fail_argument("a negative number has no fractional power");
  }
  return finite_unless(std::pow(base, exponent), std::isinf(base) || std::isinf(exponent));
}

double positive(double x) {
  if (x <= 0) fail_argument("cannot take the logarithm of zero or a negative number");
  return x;
}
double natural_log(double x) { return std::log(positive(x)); }
double decimal_log(double x) { return std::log10(positive(x)); }
double binary_log(double x) { return std::log2(positive(x)); }
double log_to_base(double base, double x) {
  if (base == 1) fail_division_by_zero();
  return static_cast<double>(std::log(static_cast<long double>(positive(x))) /
                             std::log(static_cast<long double>(positive(base))));
}

double angle(double x) {
  if (std::isinf(x)) fail_argument("an angle must be finite");
  return x;
}
double unit_range(double x) {
  if (std::abs(x) > 1) fail_argument("a sine or cosine must be between -1 and 1");
  return x;
}
double sine(double x) { return std::sin(angle(x)); }
double cosine(double x) { return std::cos(angle(x)); }
double tangent(double x) { return std::tan(angle(x)); }
double cotangent(double x) { return 1 / tangent(x); }
double arc_sine(double x) { return std::asin(unit_range(x)); }
double arc_cosine(double x) { return std::acos(unit_range(x)); }
double arc_tangent(double x) { return std::atan(x); }
double arc_tangent_of(double y, double x) { return std::atan2(y, x); }
double hyperbolic_sine(double x) { return std::sinh(x); }
double hyperbolic_cosine(double x) { return std::cosh(x); }
double hyperbolic_tangent(double x) { return std::tanh(x); }
double half_turn() { return std::numbers::pi; }
double to_degrees(double x) { return x / (std::numbers::pi / 180); }
double to_radians(double x) { return x * (std::numbers::pi / 180); }

double sign_of(double x) { return x > 0 ? 1 : -static_cast<int>(x < 0); }

int64_t checked_bigint(UInt128 value) {
  if (value > INT64_MAX) fail_out_of_range(kInt64);
  return static_cast<int64_t>(value);
}
int64_t greatest_common_divisor(int64_t a, int64_t b) {
  return checked_bigint(
      std::gcd(static_cast<uint64_t>(magnitude(a)), static_cast<uint64_t>(magnitude(b))));
}
int64_t least_common_multiple(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  return checked_bigint(magnitude(a) / greatest_common_divisor(a, b) * magnitude(b));
}
int64_t whole_quotient(int64_t a, int64_t b) {
  if (b == 0) fail_division_by_zero();
  return b == -1 && a < 0 ? checked_bigint(magnitude(a)) : a / b;
}

int32_t width_bucket(double x, double low, double high, int32_t count) {
  if (count <= 0 || count == INT32_MAX)
    fail_argument("width_bucket needs a positive count of buckets");
  if (std::isnan(x) || !std::isfinite(high - low) || low == high) {
    fail_argument("width_bucket needs a number and two distinct, finite bounds");
  }
  if (low < high ? x < low : x > low) return 0;
  if (low < high ? x >= high : x <= high) return count + 1;
  return static_cast<int32_t>(std::min(count * ((x - low) / (high - low)), count - 1.0)) + 1;
}

double random_fraction() {
  thread_local absl::InsecureBitGen generator;
  return absl::Uniform(generator, 0.0, 1.0);
}

template <auto... Functions>
constexpr ScalarFunction define_math(std::string_view name, std::string_view substrait_name = {}) {
  return define<Failure::Possible, Functions...>(
      {.name = name, .substrait_name = substrait_name, .cost = 15});
}

constexpr std::array kMathFunctions{
    define_math<square_root>("sqrt", "sqrt"),
    define_math<cube_root>("cbrt"),
    define_math<exponential>("exp", "exp"),
    define_math<natural_log>("ln", "ln"),
    define_math<decimal_log>("log10", "log10"),
    define_math<binary_log>("log2", "log2"),
    define_math<decimal_log, log_to_base>("log"),
    define_math<sine>("sin", "sin"),
    define_math<cosine>("cos", "cos"),
    define_math<tangent>("tan", "tan"),
    define_math<cotangent>("cot"),
    define_math<arc_sine>("asin", "asin"),
    define_math<arc_cosine>("acos", "acos"),
    define_math<arc_tangent>("atan", "atan"),
    define_math<arc_tangent_of>("atan2", "atan2"),
    define_math<hyperbolic_sine>("sinh", "sinh"),
    define_math<hyperbolic_cosine>("cosh", "cosh"),
    define_math<hyperbolic_tangent>("tanh", "tanh"),
    define_math<greatest_common_divisor>("gcd"),
    define_math<least_common_multiple>("lcm"),
    define_math<whole_quotient>("div"),
    define_math<width_bucket>("width_bucket"),
    define<Failure::Possible, power>(
        {.name = "power", .infix = "^", .substrait_name = "power", .cost = 30}),
    define<Failure::Impossible, half_turn>({.name = "pi"}),
    define<Failure::Impossible, to_degrees>({.name = "degrees", .substrait_name = "degrees"}),
    define<Failure::Impossible, to_radians>({.name = "radians", .substrait_name = "radians"}),
    define<Failure::Impossible, sign_of>({.name = "sign", .substrait_name = "sign"}),
    define<Failure::Impossible, random_fraction>(
        {.name = "random", .volatility = Volatility::Volatile, .cost = 5}),
};

}  // namespace

std::span<const ScalarFunction> math_functions() { return kMathFunctions; }

}  // namespace sextant
