#include "optimizer/substrait/literals.h"

#include <ranges>

#include "optimizer/substrait/path.h"
#include "optimizer/types/calendar.h"
#include "optimizer/types/decimal.h"

namespace sextant::substrait {
namespace {

constexpr int kMicrosDigits = 6;
constexpr int kMostSecondDigits = 12;

// Returns `type`, but refuses a type variation, which may make an integer unsigned or count time in
// other units.
DataType unvaried(const auto& message, DataType type) {
  if (message.type_variation_reference() != 0) unsupported("a variation of ", type.name());
  return type;
}

DataType decimal_type(int precision, int scale) {
  if (precision < 1 || precision > kMaxDecimalDigits || scale < 0 || scale > precision) {
    malformed("there is no decimal of precision ", precision, " and scale ", scale);
  }
  return DataType::decimal(precision, scale);
}

Value decimal_literal(const v1::Literal::Decimal& decimal) {
  const DataType type = decimal_type(decimal.precision(), decimal.scale());
  if (decimal.value().size() != sizeof(Int128))
    malformed("a decimal has 16 bytes, not ", decimal.value().size());
  UInt128 bits = 0;
  for (const char byte : std::views::reverse(decimal.value()))
    bits = (bits << 8U) | static_cast<uint8_t>(byte);
  const auto unscaled = static_cast<Int128>(bits);
  if (!exact_range(type).contains(unscaled)) malformed("a literal does not fit ", type.name());
  return Value::decimal(type, unscaled);
}

Int128 as_micros(int64_t ticks, int digits) {
  if (digits < 0 || digits > kMostSecondDigits)
    malformed("a precision of ", digits, " is out of range");
  if (digits <= kMicrosDigits) return ticks * kPowersOfTen[kMicrosDigits - digits];
  if (ticks % kPowersOfTen[digits - kMicrosDigits] != 0)
    unsupported("a time finer than a microsecond");
  return ticks / kPowersOfTen[digits - kMicrosDigits];
}

Value integer_literal(DataType type, Int128 value) {
  bool fits = fits_in_int64(value);
  if (type.is_integer()) fits = exact_range(type).contains(value);
  if (type == kTime) fits = value >= 0 && value <= kMicrosPerDay;
  if (type == kDate) fits = is_valid_date(value);
  if (type == kTimestamp || type == kTimestampTz) fits = is_valid_timestamp(value);
  if (!fits) malformed("a literal is out of range for ", type.name());
  return Value::integer(type, static_cast<int64_t>(value));
}

Value time_literal(DataType type, const v1::Literal::Ticks& ticks) {
  return integer_literal(type, as_micros(ticks.value(), ticks.precision()));
}

Value interval_literal(const v1::Literal::Months& months, const v1::Literal::Days& days) {
  const int64_t month_count = (months.years() * kMonthsPerYear) + months.months();
  const Int128 micros = as_micros(days.seconds(), 0) + days.microseconds() +
                        as_micros(days.subseconds(), days.precision());
  if (!exact_range(kInt32).contains(month_count) || !fits_in_int64(micros))
    malformed("an interval is out of range");
  return Value::interval(
      {static_cast<int32_t>(month_count), days.days(), static_cast<int64_t>(micros)});
}

Value plain_literal(const v1::Literal& literal) {
  using Kind = v1::Literal;
  switch (literal.literal_type_case()) {
    case Kind::kBoolean: return Value::boolean(literal.boolean());
    case Kind::kI8: return integer_literal(kInt16, literal.i8());
    case Kind::kI16: return integer_literal(kInt16, literal.i16());
    case Kind::kI32: return integer_literal(kInt32, literal.i32());
    case Kind::kI64: return integer_literal(kInt64, literal.i64());
    case Kind::kFp32: return Value::floating(kFloat32, literal.fp32());
    case Kind::kFp64: return Value::floating(kFloat64, literal.fp64());
    case Kind::kString: return Value::string(literal.string());
    case Kind::kFixedChar: return Value::string(literal.fixed_char());
    case Kind::kVarChar: return Value::string(literal.var_char().value());
    case Kind::kBinary: return Value::string(literal.binary(), kBinary);
    case Kind::kFixedBinary: return Value::string(literal.fixed_binary(), kBinary);
    case Kind::kDecimal: return decimal_literal(literal.decimal());
    case Kind::kDate: return integer_literal(kDate, literal.date());
    case Kind::kTime: return integer_literal(kTime, literal.time());
    case Kind::kTimestamp: return integer_literal(kTimestamp, literal.timestamp());
    case Kind::kTimestampTz: return integer_literal(kTimestampTz, literal.timestamp_tz());
    case Kind::kPrecisionTime: return time_literal(kTime, literal.precision_time());
    case Kind::kPrecisionTimestamp: return time_literal(kTimestamp, literal.precision_timestamp());
    case Kind::kPrecisionTimestampTz:
      return time_literal(kTimestampTz, literal.precision_timestamp_tz());
    case Kind::kIntervalYearToMonth: return interval_literal(literal.interval_year_to_month(), {});
    case Kind::kIntervalDayToSecond: return interval_literal({}, literal.interval_day_to_second());
    case Kind::kIntervalCompound:
      return interval_literal(literal.interval_compound().interval_year_to_month(),
                              literal.interval_compound().interval_day_to_second());
    case Kind::kNull: return Value::null(read_type(literal.null()));
    case Kind::LITERAL_TYPE_NOT_SET: break;
  }
  malformed("a literal has no value");
}

}  // namespace

DataType read_type(const v1::Type& type) {
  using Type = v1::Type;
  switch (type.kind_case()) {
    case Type::kBool: return unvaried(type.bool_(), kBool);
    case Type::kI8: return unvaried(type.i8(), kInt16);
    case Type::kI16: return unvaried(type.i16(), kInt16);
    case Type::kI32: return unvaried(type.i32(), kInt32);
    case Type::kI64: return unvaried(type.i64(), kInt64);
    case Type::kFp32: return unvaried(type.fp32(), kFloat32);
    case Type::kFp64: return unvaried(type.fp64(), kFloat64);
    case Type::kDecimal:
      return unvaried(type.decimal(),
                      decimal_type(type.decimal().precision(), type.decimal().scale()));
    // Any variation of these types is accepted, since it changes only how the bytes are laid out.
    case Type::kString:
    case Type::kFixedChar:
    case Type::kVarchar: return kString;
    case Type::kBinary:
    case Type::kFixedBinary: return kBinary;
    case Type::kDate: return unvaried(type.date(), kDate);
    case Type::kTime: return unvaried(type.time(), kTime);
    case Type::kPrecisionTime: return unvaried(type.precision_time(), kTime);
    case Type::kTimestamp: return unvaried(type.timestamp(), kTimestamp);
    case Type::kPrecisionTimestamp: return unvaried(type.precision_timestamp(), kTimestamp);
    case Type::kTimestampTz: return unvaried(type.timestamp_tz(), kTimestampTz);
    case Type::kPrecisionTimestampTz: return unvaried(type.precision_timestamp_tz(), kTimestampTz);
    case Type::kIntervalYear:
    case Type::kIntervalDay:
    case Type::kIntervalCompound: return kInterval;
    case Type::kStruct:
    case Type::kList:
    case Type::kMap:
    case Type::kUuid:
    case Type::kUserDefined: return kOpaque;
    case Type::KIND_NOT_SET: break;
  }
  malformed("a type is missing");
}

int nested_name_count(const v1::Type& type) {
  if (type.has_list()) return nested_name_count(type.list().type());
  if (type.has_map())
    return nested_name_count(type.map().key()) + nested_name_count(type.map().value());
  int count = 0;
  for (const v1::Type& field : type.struct_().types()) count += 1 + nested_name_count(field);
  return count;
}

Value read_literal(const v1::Literal& literal) {
  Value value = plain_literal(literal);
  // A non-negative integer has the same value whether or not a variation makes it unsigned.
  const bool is_natural = value.type().is_integer() && !value.is_null() && value.as_integer() >= 0;
  if (value.type() != kString && value.type() != kBinary && !is_natural)
    unvaried(literal, value.type());
  return value;
}

}  // namespace sextant::substrait
