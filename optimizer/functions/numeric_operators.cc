#include "optimizer/functions/numeric_operators.h"

#include <algorithm>
#include <cmath>

#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

using enum Operator;

constexpr int kMinQuotientScale = 10;

Signature decimal_sum(DataType a, DataType b) {
  const int scale = std::max(a.scale, b.scale);
  const auto rescaled = [&](DataType type) {
    return capped_decimal(integer_digits(type) + scale, scale);
  };
  const int precision = std::max(integer_digits(a), integer_digits(b)) + scale + 1;
  return {
      {rescaled(a), rescaled(b)}, capped_decimal(precision, scale), precision > kMaxDecimalDigits};
}

// A product keeps all the decimal places of its factors, unless that would leave too few digits
// before the point. That happens when the factors are quotients, which have many places.
Signature decimal_product(DataType a, DataType b) {
  const int whole = integer_digits(a) + integer_digits(b);
  const int room = std::max<int>({kMaxDecimalDigits - whole, a.scale, b.scale, kQuotientScale});
  const int scale = std::min(a.scale + b.scale, room);
  return {
      {a, b}, capped_decimal(whole + scale, scale), a.precision + b.precision > kMaxDecimalDigits};
}

// A dividend with the full 38 digits does not reduce the quotient's scale. Every sum() of decimals
// has that precision, so it says nothing about how large the values are.
Signature decimal_quotient(DataType a, DataType b) {
  const int whole = integer_digits(a) + b.scale;
  const int room = a.precision == kMaxDecimalDigits
                       ? kQuotientScale
                       : std::clamp(kMaxDecimalDigits - whole, kMinQuotientScale, kQuotientScale);
  const int scale = std::max<int>(a.scale, room);
  return {{a, b}, capped_decimal(whole + scale, scale), true};
}

[[noreturn]] void report_division(Arguments args, size_t row, DataType result) {
  if (args[1].value(row).to_double() == 0) fail_division_by_zero();
  fail_out_of_range(result);
}

// Returns whether the result overflowed T.
template <Operator Op, typename T>
bool apply_exact(T a, T b, T& out) {
  if constexpr (Op == Add) return __builtin_add_overflow(a, b, &out);
  if constexpr (Op == Subtract) return __builtin_sub_overflow(a, b, &out);
  return __builtin_mul_overflow(a, b, &out);
}

template <Operator Op, typename Result, typename A, typename B>
KernelPointer checked_exact_kernel(DataType type) {
  const auto min = static_cast<Result>(exact_range(type).min);
  const auto max = static_cast<Result>(exact_range(type).max);
  return checked_kernel<Result, A, B>([min, max](A a, B b, Result& out) {
    Result value;
    const bool overflowed = apply_exact<Op, Result>(a, b, value);
    out = value;
    return overflowed || value < min || value > max;
  });
}

// The kernel for 64-bit operands whose result is known to fit. It computes unsigned, since the
// arbitrary values in NULL slots may still overflow.
template <Operator Op, typename Result, typename Unsigned>
KernelPointer unchecked_exact_kernel() {
  return total_kernel<Result, int64_t, int64_t>([](Result a, Result b) {
    if constexpr (Op == Add) return static_cast<Unsigned>(a) + static_cast<Unsigned>(b);
    if constexpr (Op == Subtract) return static_cast<Unsigned>(a) - static_cast<Unsigned>(b);
    return static_cast<Unsigned>(a) * static_cast<Unsigned>(b);
  });
}

template <Operator Op>
KernelPointer exact_kernel(const Signature& signature) {
  const DataType type = signature.result;
  const bool wide_a = signature.arguments[0].representation() == Representation::Int128;
  const bool wide_b = signature.arguments[1].representation() == Representation::Int128;
  if (type == kInt64) return checked_exact_kernel<Op, int64_t, int64_t, int64_t>(type);
  if (type.is_integer()) return checked_exact_kernel<Op, int32_t, int32_t, int32_t>(type);
  if (wide_a && wide_b) return checked_exact_kernel<Op, Int128, Int128, Int128>(type);
  if (wide_a) return checked_exact_kernel<Op, Int128, Int128, int64_t>(type);
  if (wide_b) return checked_exact_kernel<Op, Int128, int64_t, Int128>(type);
  return type.precision > kMaxInt64DecimalDigits ? unchecked_exact_kernel<Op, Int128, UInt128>()
                                                 : unchecked_exact_kernel<Op, int64_t, uint64_t>();
}

KernelPointer rounded_product_kernel(int dropped_places) {
  return row_kernel([dropped_places](Arguments args, size_t row, VectorBuffer& result) {
    set_exact(result, row,
              multiply_divide(exact_at(args[0], row), exact_at(args[1], row),
                              kPowersOfTen[dropped_places]));
  });
}

KernelPointer decimal_quotient_kernel(int shift) {
  return row_kernel([shift](Arguments args, size_t row, VectorBuffer& result) {
    const Int128 divisor = exact_at(args[1], row);
    if (divisor == 0) fail_division_by_zero();
    set_exact(result, row, divide_shifted(exact_at(args[0], row), shift, divisor));
  });
}

// Dividing the least integer by -1 traps, so that divisor is handled apart.
template <typename T>
KernelPointer whole_division_kernel(Operator op, DataType type) {
  const auto min = static_cast<T>(exact_range(type).min);
  return checked_kernel<T, T, T>(
      [op, min](T a, T b, T& out) {
        out = 0;
        if (b == 0 || (b == -1 && op == Modulo)) return b == 0;
        if (b == -1 && a <= min) return true;
        out = op == Divide ? a / b : a % b;
        return false;
      },
      report_division);
}

template <typename Function>
KernelPointer float_kernel(DataType type, Function function) {
  return checked_kernel<double, double, double>(
      [function, single = type == kFloat32](double a, double b, double& out) {
        out = single ? static_cast<float>(function(a, b)) : function(a, b);
        return std::isinf(out) && !std::isinf(a) && !std::isinf(b);
      });
}

KernelPointer float_division_kernel(Operator op, DataType type) {
  return checked_kernel<double, double, double>(
      [op, single = type == kFloat32](double a, double b, double& out) {
        out = op == Divide ? a / b : std::fmod(a, b);
        if (single) out = static_cast<float>(out);
        return (b == 0 && !std::isnan(a)) || (std::isinf(out) && !std::isinf(a));
      },
      report_division);
}

}  // namespace

std::optional<Signature> resolve_numeric(Operator op, std::span<const DataType> arguments) {
  if (arguments.size() != 2) return std::nullopt;
  std::optional<DataType> common = common_type(arguments[0], arguments[1]);
  if (common == DataType{}) common = kInt32;
  if (!common || !common->is_numeric()) return std::nullopt;
  if (common->id != TypeId::Decimal || op == Modulo)
    return Signature{{*common, *common}, *common, true};

  const DataType a = as_decimal(arguments[0].is_numeric() ? arguments[0] : *common);
  const DataType b = as_decimal(arguments[1].is_numeric() ? arguments[1] : *common);
  if (op == Multiply) return decimal_product(a, b);
  return op == Divide ? decimal_quotient(a, b) : decimal_sum(a, b);
}

KernelPointer make_numeric_kernel(Operator op, const Signature& signature) {
  const DataType type = signature.result;
  const int a_scale = signature.arguments[0].scale;
  const int b_scale = signature.arguments[1].scale;
  switch (op) {
    case Add:
      return type.is_float() ? float_kernel(type, std::plus{}) : exact_kernel<Add>(signature);
    case Subtract:
      return type.is_float() ? float_kernel(type, std::minus{}) : exact_kernel<Subtract>(signature);
    case Multiply:
      if (type.scale < a_scale + b_scale)
        return rounded_product_kernel(a_scale + b_scale - type.scale);
      return type.is_float() ? float_kernel(type, std::multiplies{})
                             : exact_kernel<Multiply>(signature);
    case Divide:
      if (type.id == TypeId::Decimal)
        return decimal_quotient_kernel(type.scale - a_scale + b_scale);
      break;
    case Modulo: break;
  }
  if (type.is_float()) return float_division_kernel(op, type);
  return visit_exact(
      type, [&]<typename T>(std::type_identity<T>) { return whole_division_kernel<T>(op, type); });
}

Interval divide_interval(Interval span, double divisor) {
  if (divisor == 0) fail_division_by_zero();
  return fractional_interval(span.months / divisor, span.days / divisor,
                             static_cast<long double>(span.micros) / divisor);
}

}  // namespace sextant
