#include "optimizer/functions/cast.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "optimizer/functions/function.h"
#include "optimizer/functions/kernel_loops.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

bool is_timestamp(DataType type) { return type == kTimestamp || type == kTimestampTz; }

[[noreturn]] void report_unfit(Arguments args, size_t row, DataType result) {
  fail_out_of_range(result, args[0].value(row).to_string());
}

KernelPointer copying_kernel() {
  return batch_kernel([](Arguments args, VectorBuffer& result) {
    result.take(args[0], Selection::all(args[0].size()));
  });
}

// Converts one Value at a time. It serves the casts that are too rare, or too slow anyway, to
// deserve their own loop.
KernelPointer value_kernel(Value (*convert)(const Value&, DataType)) {
  return batch_kernel([convert](Arguments args, VectorBuffer& result) {
    result.clear();
    for (size_t row = 0; row < args[0].size(); ++row) {
      if (args[0].is_null(row)) {
        result.append_nulls(1);
      } else {
        result.append(convert(args[0].value(row), result.type()));
      }
    }
  });
}

Value cast_by_text(const Value& value, DataType to) { return Value::parse(to, value.to_string()); }

// Like PostgreSQL, this uses only the digits that the float type is sure to preserve, so the float
// 0.1 becomes exactly 0.1.
Value float_to_decimal(const Value& value, DataType to) {
  if (!std::isfinite(value.as_floating())) fail_out_of_range(to, value.to_string());
  const int digits = value.type() == kFloat32 ? 6 : 15;
  return Value::parse(to, absl::StrFormat("%.*g", digits, value.as_floating()));
}

KernelPointer exact_to_exact(DataType from, DataType to) {
  if (to.scale < from.scale || cast_can_fail(from, to)) {
    const Int128 up = kPowersOfTen[std::max(0, to.scale - from.scale)];
    const Int128 down = kPowersOfTen[std::max(0, from.scale - to.scale)];
    return row_kernel(
        [=, range = exact_range(to)](Arguments args, size_t row, VectorBuffer& result) {
          Int128 value = exact_at(args[0], row);
          if (down != 1) value = divide_rounding(value, down);
          if (__builtin_mul_overflow(value, up, &value) || !range.contains(value)) {
            report_unfit(args, row, to);
          }
          set_exact(result, row, value);
        });
  }
  const auto factor = static_cast<UInt128>(kPowersOfTen[to.scale - from.scale]);
  if (factor == 1 && from.representation() == to.representation()) return copying_kernel();
  return visit_exact(from, [&]<typename From>(std::type_identity<From>) {
    return visit_exact(to, [&]<typename To>(std::type_identity<To>) {
      return total_kernel<To, From>([factor](From value) { return value * factor; });
    });
  });
}

KernelPointer exact_to_float(DataType from, DataType to) {
  return visit_exact(from, [&]<typename From>(std::type_identity<From>) {
    return total_kernel<double, From>([scale = from.scale, single = to == kFloat32](From value) {
      const double wide = scale == 0 ? static_cast<double>(value) : decimal_to_double(value, scale);
      return single ? static_cast<float>(wide) : wide;
    });
  });
}

KernelPointer from_float(DataType to) {
  if (to == kFloat64) return copying_kernel();
  if (to.id == TypeId::Decimal) return value_kernel(float_to_decimal);
  if (to == kFloat32) {
    return checked_kernel<double, double>(
        [](double value, double& out) {
          out = static_cast<float>(value);
          return (std::isinf(out) && !std::isinf(value)) || (out == 0 && value != 0);
        },
        report_unfit);
  }
  return row_kernel([to](Arguments args, size_t row, VectorBuffer& result) {
    const double whole = std::rint(args[0].at<double>(row));
    if (!std::isless(std::abs(whole), 1e30) ||
        !exact_range(to).contains(static_cast<Int128>(whole))) {
      report_unfit(args, row, to);
    }
    set_exact(result, row, static_cast<Int128>(whole));
  });
}

KernelPointer temporal_cast(DataType from, DataType to) {
  if (from == kDate) {
    return total_kernel<int64_t, int32_t>([](int32_t date) { return midnight_of(date); });
  }
  if (from == kTime) {
    return total_kernel<Interval, int64_t>([](int64_t time) { return Interval{.micros = time}; });
  }
  if (from == kInterval) {
    return total_kernel<int64_t, Interval>([](Interval span) { return time_of(span.micros); });
  }
  if (to == kDate) return total_kernel<int32_t, int64_t>([](int64_t at) { return date_of(at); });
  if (to == kTime) return total_kernel<int64_t, int64_t>([](int64_t at) { return time_of(at); });
  return copying_kernel();
}

// Whether the cast from `given` to `stored` preserved the row's value. A float is taken to mean the
// shortest decimal that prints it, so 0.1 is preserved between a float and a decimal.
bool keeps_value(const Vector& given, const Vector& stored, size_t row) {
  const DataType from = given.type();
  const DataType to = stored.type();
  if (to == kDate) return midnight_of(stored.at<int32_t>(row)) == given.at<int64_t>(row);
  if (from.is_float()) {
    const double value = given.at<double>(row);
    if (to.is_float()) return stored.at<double>(row) == value || std::isnan(value);
    if (to.is_integer()) return std::rint(value) == value;
    return cast_by_text(stored.value(row), from).as_floating() == value;
  }
  const Int128 unscaled = exact_at(given, row);
  if (!to.is_float())
    return to.scale >= from.scale || unscaled % kPowersOfTen[from.scale - to.scale] == 0;
  if (magnitude(unscaled) < magnitude(kPowersOfTen[to == kFloat32 ? 6 : 15])) return true;
  if (from.scale == 0 && static_cast<Int128>(stored.at<double>(row)) == unscaled) return true;
  const DataType widest = DataType::decimal(kMaxDecimalDigits, from.scale);
  return cast_by_text(stored.value(row), widest).as_unscaled() == unscaled;
}

std::optional<Signature> resolve_exact_cast(std::span<const DataType> types) {
  return Signature{{types.begin(), types.end()}, types[1], /*can_fail=*/true};
}

KernelPointer make_exact_cast_kernel(const Signature& signature, Constants /*constants*/) {
  const DataType from = signature.arguments[0];
  const DataType to = signature.result;
  // An ordinary cast keeps only 15 digits of a float, so this goes through its text, which has them
  // all.
  KernelPointer cast = from.is_float() && to.id == TypeId::Decimal ? value_kernel(cast_by_text)
                                                                   : make_cast_kernel(from, to);
  return batch_kernel([cast = std::move(cast)](Arguments args, VectorBuffer& result) {
    const Vector& given = args[0];
    if (given.may_have_nulls()) std::copy_n(given.validity(), given.size(), result.validity());
    cast->run(args.first(1), result);
    const Vector stored = result.vector();
    for (size_t row = 0; row < given.size(); ++row) {
      if (given.is_null(row) || keeps_value(given, stored, row)) continue;
      fail_inexact(args[2].value(row).as_string(), stored.type(), given.value(row).to_string());
    }
  });
}

}  // namespace

const ScalarFunction kExactCast{.name = "exact_cast",
                                .resolve = resolve_exact_cast,
                                .make_kernel = make_exact_cast_kernel,
                                .strict = false,
                                .creates_null = true};

void fail_inexact(std::string_view column, DataType type, std::string_view value) {
  fail_argument(absl::StrCat("column \"", column, "\": ", quoted_excerpt(value),
                             " would be changed by the inferred type ", type.name(),
                             "; cast the value to that type, or create the table with a type that "
                             "holds it"));
}

bool can_cast(DataType from, DataType to) {
  if (from == to || from.id == TypeId::Null) return true;
  if (from == kOpaque || to == kOpaque || to.id == TypeId::Null) return false;
  if (from == kString || to == kString) return true;
  if (from == kBool || to == kBool) return from.is_integer() || to.is_integer();
  if (to == kTime) return is_timestamp(from) || from == kInterval;
  return (from.is_numeric() && to.is_numeric()) ||
         (from.is_point_in_time() && to.is_point_in_time()) || (from == kTime && to == kInterval);
}

bool cast_can_fail(DataType from, DataType to) {
  if (is_lossless_cast(from, to)) return false;
  if (from == kString || from.is_float()) return to != kString;
  if (!from.is_numeric() || !to.is_numeric() || to.is_float()) return false;
  // Rounding may add a digit, as when 9.9 becomes 10. An integer type holds only some of the
  // numbers with its greatest number of digits: a smallint holds 30000, but not 40000.
  const int needed = integer_digits(from) + (to.scale < from.scale ? 1 : 0);
  return needed > integer_digits(to) - (to.is_integer() ? 1 : 0);
}

KernelPointer make_cast_kernel(DataType from, DataType to) {
  if (!can_cast(from, to))
    fail_argument(absl::StrCat("cannot cast ", from.name(), " to ", to.name()));
  if (from == to) return copying_kernel();
  if (from == kString || to == kString || from.id == TypeId::Null)
    return value_kernel(cast_by_text);
  if (from == kBool) {
    return visit_exact(to, []<typename To>(std::type_identity<To>) {
      return total_kernel<To, uint8_t>(std::identity{});
    });
  }
  if (to == kBool) {
    return visit_exact(from, []<typename From>(std::type_identity<From>) {
      return total_kernel<uint8_t, From>([](From value) { return value != 0; });
    });
  }
  if (from.is_float()) return from_float(to);
  if (from.is_numeric()) return to.is_float() ? exact_to_float(from, to) : exact_to_exact(from, to);
  return temporal_cast(from, to);
}

}  // namespace sextant
