#include "optimizer/types/data_type.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/decimal.h"

namespace sextant {
namespace {

// Distinct decimals with up to this many digits convert to distinct floats, and integers of that
// length convert exactly.
constexpr int kFloat32Digits = 6;
constexpr int kFloat64Digits = 15;

DataType common_numeric_type(DataType a, DataType b) {
  if (a.is_float() || b.is_float()) return kFloat64;
  if (a.is_integer() && b.is_integer()) return a.id < b.id ? b : a;
  const int scale = std::max(a.scale, b.scale);
  return capped_decimal(std::max(integer_digits(a), integer_digits(b)) + scale, scale);
}

bool is_lossless_numeric_cast(DataType from, DataType to) {
  if (from.is_float()) return to == kFloat64;
  if (to.is_float()) {
    return as_decimal(from).precision <= (to == kFloat64 ? kFloat64Digits : kFloat32Digits);
  }
  if (from.is_integer() && to.is_integer()) return from.id <= to.id;
  if (to.is_integer()) return from.scale == 0 && from.precision < integer_digits(to);
  return from.scale <= to.scale && integer_digits(from) <= integer_digits(to);
}

}  // namespace

Representation DataType::representation() const {
  switch (id) {
    case TypeId::Null:
    case TypeId::Bool: return Representation::Bool;
    case TypeId::Int16:
    case TypeId::Int32:
    case TypeId::Date: return Representation::Int32;
    case TypeId::Int64:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return Representation::Int64;
    case TypeId::Decimal:
      return precision <= kMaxInt64DecimalDigits ? Representation::Int64 : Representation::Int128;
    case TypeId::Float32:
    case TypeId::Float64: return Representation::Float64;
    case TypeId::Interval: return Representation::Interval;
    case TypeId::String:
    case TypeId::Binary:
    case TypeId::Opaque: break;
  }
  return Representation::String;
}

int DataType::typical_width() const {
  if (id == TypeId::Int16) return 2;
  if (id == TypeId::Float32) return 4;
  switch (representation()) {
    case Representation::Bool: return 1;
    case Representation::Int32: return 4;
    case Representation::Int64:
    case Representation::Float64: return 8;
    case Representation::Int128:
    case Representation::Interval: return 16;
    case Representation::String: break;
  }
  return 32;
}

std::string DataType::name() const {
  switch (id) {
    case TypeId::Null: return "unknown";
    case TypeId::Bool: return "boolean";
    case TypeId::Int16: return "smallint";
    case TypeId::Int32: return "integer";
    case TypeId::Int64: return "bigint";
    case TypeId::Decimal: return absl::StrCat("numeric(", precision, ",", scale, ")");
    case TypeId::Float32: return "real";
    case TypeId::Float64: return "double precision";
    case TypeId::String: return "text";
    case TypeId::Binary: return "bytea";
    case TypeId::Date: return "date";
    case TypeId::Time: return "time";
    case TypeId::Timestamp: return "timestamp";
    case TypeId::TimestampTz: return "timestamp with time zone";
    case TypeId::Interval: return "interval";
    case TypeId::Opaque: break;
  }
  return "opaque";
}

std::optional<DataType> common_type(DataType a, DataType b) {
  if (a == b || b.id == TypeId::Null) return a;
  if (a.id == TypeId::Null) return b;
  if (a.is_numeric() && b.is_numeric()) return common_numeric_type(a, b);
  if (a.is_point_in_time() && b.is_point_in_time()) return a.id < b.id ? b : a;
  return std::nullopt;
}

bool is_lossless_cast(DataType from, DataType to) {
  if (from == to || from.id == TypeId::Null) return true;
  if (from.is_numeric() && to.is_numeric()) return is_lossless_numeric_cast(from, to);
  return from.is_point_in_time() && to.is_point_in_time() && to != kDate;
}

}  // namespace sextant
