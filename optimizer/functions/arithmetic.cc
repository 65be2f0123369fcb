#include <array>
#include <cmath>

#include "optimizer/functions/families.h"
#include "optimizer/functions/numeric_operators.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

// The arithmetic operators, on numbers and on time.

namespace sextant {
namespace {

Date checked_date(Int128 days) {
  if (!is_valid_date(days)) fail_out_of_range(kDate);
  return {static_cast<int64_t>(days)};
}

Interval negated_interval(Interval span) {
  return checked_interval(-Int128{span.months}, -Int128{span.days}, -Int128{span.micros});
}

Date date_plus_days(Date date, int64_t days) { return checked_date(Int128{date.days} + days); }
Date days_plus_date(int64_t days, Date date) { return date_plus_days(date, days); }
Timestamp timestamp_plus(Timestamp at, Interval span) { return {add_interval(at.micros, span)}; }
Timestamp plus_timestamp(Interval span, Timestamp at) { return timestamp_plus(at, span); }
Time time_plus(Time time, Interval span) { return {time_of(time.micros + time_of(span.micros))}; }
Time plus_time(Interval span, Time time) { return time_plus(time, span); }
Timestamp date_plus_time(Date date, Time time) {
  return {add_interval(midnight_of(date.days), {.micros = time.micros})};
}

int32_t date_minus_date(Date a, Date b) { return static_cast<int32_t>(a.days - b.days); }
Date date_minus_days(Date date, int64_t days) { return checked_date(Int128{date.days} - days); }
Interval timestamp_minus_timestamp(Timestamp a, Timestamp b) {
  const Int128 micros = Int128{a.micros} - b.micros;
  return checked_interval(0, micros / kMicrosPerDay, micros % kMicrosPerDay);
}
Timestamp timestamp_minus(Timestamp at, Interval span) {
  return timestamp_plus(at, negated_interval(span));
}
Interval time_minus_time(Time a, Time b) { return {.micros = a.micros - b.micros}; }
Time time_minus(Time time, Interval span) { return time_plus(time, negated_interval(span)); }
Interval interval_minus(Interval a, Interval b) { return add_intervals(a, negated_interval(b)); }

Interval interval_times(Interval span, double factor) {
  return fractional_interval(span.months * factor, span.days * factor,
                             static_cast<long double>(span.micros) * factor);
}
Interval times_interval(double factor, Interval span) { return interval_times(span, factor); }

using TimeAddition =
    PlainOverloads<Failure::Possible, add_intervals, timestamp_plus, plus_timestamp, time_plus,
                   plus_time, date_plus_days, days_plus_date, date_plus_time>;
using TimeSubtraction =
    PlainOverloads<Failure::Possible, date_minus_date, timestamp_minus_timestamp, time_minus_time,
                   interval_minus, date_minus_days, timestamp_minus, time_minus>;
using TimeMultiplication = PlainOverloads<Failure::Possible, interval_times, times_interval>;
using TimeDivision = PlainOverloads<Failure::Possible, divide_interval>;
using TimeNegation = PlainOverloads<Failure::Possible, negated_interval>;

template <Operator Op, typename OnTime>
constexpr ScalarFunction define_operator(ScalarFunction function) {
  function.resolve = [](std::span<const DataType> arguments) {
    return resolve_numeric(Op, arguments).or_else([&] { return OnTime::resolve(arguments); });
  };
  function.make_kernel = [](const Signature& signature, Constants) {
    const bool numeric = signature.arguments[0].is_numeric() && signature.arguments[1].is_numeric();
    return numeric ? make_numeric_kernel(Op, signature) : OnTime::make_kernel(signature);
  };
  return function;
}

// Whether a literal divisor rules out failure. A divisor above 1 cannot make a number larger.
// Negative divisors are not accepted, since -1 can overflow an integer.
bool has_safe_divisor(const Signature& signature, Constants constants) {
  const DataType dividend = signature.arguments[0];
  return constants[1] != nullptr && constants[1]->to_double() > 1 && dividend.is_numeric() &&
         integer_digits(dividend) <= integer_digits(signature.result);
}

std::optional<Signature> resolve_sign_change(std::span<const DataType> arguments) {
  if (arguments.size() != 1) return std::nullopt;
  const DataType type = arguments[0].id == TypeId::Null ? kInt32 : arguments[0];
  if (!type.is_numeric()) return std::nullopt;
  return Signature{{type}, type, type.is_integer()};
}

KernelPointer sign_change_kernel(DataType type, bool only_negatives) {
  if (type.is_float()) {
    return total_kernel<double, double>(
        [only_negatives](double value) { return only_negatives ? std::abs(value) : -value; });
  }
  return visit_exact(type, [&]<typename T>(std::type_identity<T>) {
    const auto max = static_cast<T>(exact_range(type).max);
    return checked_kernel<T, T>([only_negatives, max](T value, T& out) {
      out = value;
      if (only_negatives && value >= 0) return false;
      return __builtin_sub_overflow(0, value, &out) || out > max;
    });
  });
}

template <typename Function>
KernelPointer bitwise_kernel(const Signature& /*signature*/, Constants /*constants*/) {
  return row_kernel([](Arguments args, size_t row, VectorBuffer& result) {
    set_exact(result, row, Function{}(exact_at(args[0], row), exact_at(args[1], row)));
  });
}

std::optional<Signature> resolve_bitwise(std::span<const DataType> arguments) {
  std::optional<Signature> signature = resolve_numeric(Operator::Modulo, arguments);
  if (!signature || !signature->result.is_integer()) return std::nullopt;
  signature->can_fail = false;
  return signature;
}

template <typename T>
T shift_left(T value, int32_t count) {
  return static_cast<T>(static_cast<uint64_t>(value) << (count & ((8 * sizeof(T)) - 1)));
}
template <typename T>
T shift_right(T value, int32_t count) {
  return value >> (count & ((8 * sizeof(T)) - 1));
}

constexpr std::array kArithmeticFunctions{
    ScalarFunction{
        .name = "mod",
        .infix = "%",
        .substrait_name = "modulus",
        .resolve =
            [](std::span<const DataType> arguments) {
              return resolve_numeric(Operator::Modulo, arguments);
            },
        .make_kernel = [](const Signature& signature,
                          Constants) { return make_numeric_kernel(Operator::Modulo, signature); },
        .is_safe_with = has_safe_divisor,
        .cost = 4},
    ScalarFunction{.name = "negate",
                   .substrait_name = "negate",
                   .resolve =
                       [](std::span<const DataType> arguments) {
                         return resolve_sign_change(arguments).or_else(
                             [&] { return TimeNegation::resolve(arguments); });
                       },
                   .make_kernel =
                       [](const Signature& signature, Constants) {
                         return signature.result == kInterval
                                    ? TimeNegation::make_kernel(signature)
                                    : sign_change_kernel(signature.result, false);
                       }},
    ScalarFunction{
        .name = "abs",
        .substrait_name = "abs",
        .resolve = resolve_sign_change,
        .make_kernel = [](const Signature& signature,
                          Constants) { return sign_change_kernel(signature.result, true); }},
    ScalarFunction{"bitwise_and", "&", "bitwise_and", resolve_bitwise,
                   bitwise_kernel<std::bit_and<>>},
    ScalarFunction{"bitwise_or", "|", "bitwise_or", resolve_bitwise, bitwise_kernel<std::bit_or<>>},
    ScalarFunction{"bitwise_xor", "#", "bitwise_xor", resolve_bitwise,
                   bitwise_kernel<std::bit_xor<>>},
    define<Failure::Impossible, shift_left<int32_t>, shift_left<int64_t>>(
        {"shift_left", "<<", "shift_left"}),
    define<Failure::Impossible, shift_right<int32_t>, shift_right<int64_t>>(
        {"shift_right", ">>", "shift_right"}),
};

}  // namespace

namespace builtin {

constexpr ScalarFunction kAdd = define_operator<Operator::Add, TimeAddition>(
    {.name = "add", .infix = "+", .substrait_name = "add", .trait = ScalarTrait::Sum});
constexpr ScalarFunction kSubtract =
    define_operator<Operator::Subtract, TimeSubtraction>({.name = "subtract",
                                                          .infix = "-",
                                                          .substrait_name = "subtract",
                                                          .trait = ScalarTrait::Difference});
constexpr ScalarFunction kMultiply = define_operator<Operator::Multiply, TimeMultiplication>(
    {.name = "multiply", .infix = "*", .substrait_name = "multiply"});
constexpr ScalarFunction kDivide =
    define_operator<Operator::Divide, TimeDivision>({.name = "divide",
                                                     .infix = "/",
                                                     .substrait_name = "divide",
                                                     .is_safe_with = has_safe_divisor,
                                                     .cost = 4});

}  // namespace builtin

std::span<const ScalarFunction> arithmetic_functions() { return kArithmeticFunctions; }

}  // namespace sextant
