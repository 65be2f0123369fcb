#include "optimizer/functions/time_fields.h"

#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/functions/families.h"
#include "optimizer/functions/plain_functions.h"
#include "optimizer/functions/registry.h"
#include "optimizer/types/decimal.h"

// EXTRACT and date_part.

namespace sextant {
namespace {

using enum TimeField;

constexpr int kMicrosScale = 6;
constexpr DataType kWholeField = DataType::decimal(9, 0);
constexpr DataType kFractionalField = DataType::decimal(24, kMicrosScale);

bool is_fractional(TimeField field) {
  return field == Millisecond || field == Second || field == Epoch;
}

bool has_field(DataType type, TimeField field) {
  if (type == kTime) return field <= Hour || field == Epoch;
  return type != kInterval || field <= Millennium || field == Epoch;
}

// There is no year, century or millennium 0.
int64_t ordinal_period(int64_t year, int64_t years) {
  return year > 0 ? (year + years - 1) / years : -((years - year) / years);
}

// The next three functions return a fractional field, such as Second, in millionths.
int64_t clock_field(TimeField field, int64_t micros) {
  if (field == Hour) return micros / kMicrosPerHour;
  if (field == Minute) return micros / kMicrosPerMinute % 60;
  return micros % kMicrosPerMinute * (field == Millisecond ? 1000 : 1);
}

Int128 interval_field(TimeField field, Interval span) {
  switch (field) {
    case Day: return span.days;
    case Week: return span.days / kDaysPerWeek;
    case Month: return span.months % kMonthsPerYear;
    case Quarter: return (span.months % kMonthsPerYear / 3) + (span.months < 0 ? -1 : 1);
    case Year: return span.months / 12;
    case Decade: return span.months / 120;
    case Century: return span.months / 1200;
    case Millennium: return span.months / 12'000;
    case Epoch:
      // A whole year counts 365.25 days.
      return length_in_micros(span) + (Int128{span.months / 12} * (21 * kMicrosPerDay / 4));
    default: return clock_field(field, span.micros);
  }
}

Int128 field_at(TimeField field, const Vector& source, size_t row) {
  if (source.type() == kInterval) return interval_field(field, source.at<Interval>(row));
  const int64_t micros =
      source.type() == kDate ? midnight_of(source.at<int32_t>(row)) : source.at<int64_t>(row);
  if (field == Epoch) return micros;
  if (field > Hour) return calendar_field(field, date_of(micros));
  return clock_field(field, source.type() == kTime ? micros : time_of(micros));
}

template <DataType Result>
std::optional<Signature> resolve_field(std::span<const DataType> arguments) {
  if (arguments.size() != 2 || common_type(arguments[0], kString) != kString) return std::nullopt;
  const DataType source = arguments[1].id == TypeId::Null ? kTimestamp : arguments[1];
  if (!source.is_point_in_time() && source != kTime && source != kInterval) return std::nullopt;
  return Signature{{kString, source}, Result, true};
}

std::optional<TimeField> literal_field(const Signature& signature, Constants constants) {
  if (constants[0] == nullptr || constants[0]->is_null()) return std::nullopt;
  const std::optional<TimeField> field = find_time_field(constants[0]->as_string());
  return field && has_field(signature.arguments[1], *field) ? field : std::nullopt;
}

template <typename Result>
KernelPointer date_field_kernel(TimeField field) {
  return batch_kernel([field](Arguments args, VectorBuffer& result) {
    const std::span dates(args[1].values<int32_t>(), result.size());
    std::ranges::transform(dates, result.values<Result>(), [field](int32_t date) {
      return static_cast<Result>(calendar_field(field, date));
    });
  });
}

KernelPointer field_kernel(const Signature& signature, Constants constants) {
  const std::optional<TimeField> known = literal_field(signature, constants);
  if (known && *known > Hour && *known != Epoch && signature.arguments[1] == kDate) {
    if (signature.result == kWholeField) return date_field_kernel<int64_t>(*known);
    if (signature.result == kFloat64) return date_field_kernel<double>(*known);
  }
  return row_kernel([known](Arguments args, size_t row, VectorBuffer& result) {
    const auto name = read_argument<std::string_view>(args[0], row);
    const TimeField field = known ? *known : require_time_field(name);
    if (!has_field(args[1].type(), field)) {
      fail_argument(
          absl::StrCat("type ", args[1].type().name(), " has no field ", quoted_excerpt(name)));
    }
    const Int128 value = field_at(field, args[1], row);
    const int scale = is_fractional(field) ? kMicrosScale : 0;
    if (result.type() == kFloat64)
      return write_result(result, row, decimal_to_double(value, scale));
    set_exact(result, row,
              scale == result.type().scale
                  ? value
                  : multiply_divide(value, kPowersOfTen[result.type().scale], kPowersOfTen[scale]));
  });
}

template <DataType Result>
constexpr ScalarFunction define_field(std::string_view name, std::string_view substrait_name = {}) {
  return {.name = name,
          .substrait_name = substrait_name,
          .resolve = resolve_field<Result>,
          .make_kernel = field_kernel,
          .is_safe_with =
              [](const Signature& signature, Constants constants) {
                return literal_field(signature, constants).has_value();
              },
          .trait = ScalarTrait::DatePart,
          .cost = 8};
}

constexpr std::array kFieldFunctions{
    define_field<kWholeField>("extract", "extract"),
    define_field<kFractionalField>("extract_fractional"),
    define_field<kFloat64>("date_part"),
};

}  // namespace

TimeField require_time_field(std::string_view name) {
  const std::optional<TimeField> field = find_time_field(name);
  if (!field) {
    fail_argument(absl::StrCat("unknown unit of time ", quoted_excerpt(name),
                               "; use one such as year, month, day or hour"));
  }
  return *field;
}

int64_t calendar_field(TimeField field, int64_t days) {
  if (field == DayOfWeek) return day_of_week(days);
  if (field == IsoDayOfWeek) return day_of_week(days - 1) + 1;
  // An ISO week belongs to the year of its Thursday.
  if (field == Week || field == IsoYear) days += 3 - day_of_week(days - 1);
  const CivilDate date = to_civil(days);
  switch (field) {
    case Day: return date.day;
    case Month: return date.month;
    case Quarter: return (date.month + 2) / 3;
    case DayOfYear: return days - to_days({.year = date.year}) + 1;
    case Week: return ((days - to_days({.year = date.year})) / kDaysPerWeek) + 1;
    case Decade: return floor_divide(date.year, 10);
    case Century: return ordinal_period(date.year, 100);
    case Millennium: return ordinal_period(date.year, 1000);
    default: return ordinal_period(date.year, 1);
  }
}

const ScalarFunction& extract_function(std::string_view field) {
  return kFieldFunctions[is_fractional(find_time_field(field).value_or(Year)) ? 1 : 0];
}

std::span<const ScalarFunction> date_part_functions() { return kFieldFunctions; }

}  // namespace sextant
