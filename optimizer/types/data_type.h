#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sextant {

enum class TypeId : uint8_t {
  Null,  // the type of a bare NULL, until its context gives it another
  Bool,
  Int16,
  Int32,
  Int64,
  Decimal,
  Float32,
  Float64,
  String,
  Binary,
  Date,         // days since 1970-01-01
  Time,         // microseconds since midnight
  Timestamp,    // microseconds since 1970-01-01 00:00
  TimestampTz,  // the same, in UTC
  Interval,
  Opaque,  // unknown to Sextant: carried through a plan, never computed on
};

// How values are held in memory. Kernels are instantiated per representation, so there are few.
enum class Representation : uint8_t { Bool, Int32, Int64, Int128, Float64, String, Interval };

inline constexpr int kMaxDecimalDigits = 38;
inline constexpr int kMaxInt64DecimalDigits = 18;

struct DataType {
  TypeId id = TypeId::Null;
  uint8_t precision = 0;  // a decimal's total number of digits
  uint8_t scale = 0;

  static constexpr DataType decimal(int precision, int scale) {
    return {TypeId::Decimal, static_cast<uint8_t>(precision), static_cast<uint8_t>(scale)};
  }

  constexpr bool is_integer() const { return id >= TypeId::Int16 && id <= TypeId::Int64; }
  constexpr bool is_float() const { return id == TypeId::Float32 || id == TypeId::Float64; }
  constexpr bool is_numeric() const { return id >= TypeId::Int16 && id <= TypeId::Float64; }
  constexpr bool is_point_in_time() const {
    return id == TypeId::Date || id == TypeId::Timestamp || id == TypeId::TimestampTz;
  }

  Representation representation() const;
  // The bytes that a value takes in a row. For a string this is a guess, used without statistics.
  int typical_width() const;
  // The type's name as PostgreSQL spells it, such as "bigint" or "numeric(15,2)".
  std::string name() const;

  friend constexpr bool operator==(DataType, DataType) = default;
};

inline constexpr DataType kBool{TypeId::Bool};
inline constexpr DataType kInt16{TypeId::Int16};
inline constexpr DataType kInt32{TypeId::Int32};
inline constexpr DataType kInt64{TypeId::Int64};
inline constexpr DataType kFloat32{TypeId::Float32};
inline constexpr DataType kFloat64{TypeId::Float64};
inline constexpr DataType kString{TypeId::String};
inline constexpr DataType kBinary{TypeId::Binary};
inline constexpr DataType kDate{TypeId::Date};
inline constexpr DataType kTime{TypeId::Time};
inline constexpr DataType kTimestamp{TypeId::Timestamp};
inline constexpr DataType kTimestampTz{TypeId::TimestampTz};
inline constexpr DataType kInterval{TypeId::Interval};
inline constexpr DataType kOpaque{TypeId::Opaque};
// The type of a `numeric` that is declared without a precision, when no value suggests a scale.
inline constexpr DataType kPlainNumeric = DataType::decimal(kMaxDecimalDigits, 10);

// The type that both convert to implicitly, for a comparison, a CASE or a UNION.
std::optional<DataType> common_type(DataType a, DataType b);

// Whether the cast never fails, keeps distinct values distinct and keeps their order.
bool is_lossless_cast(DataType from, DataType to);

// Whether equal values of the type are always indistinguishable. That is false of floats, since 0
// equals -0, and of intervals, since 1 day equals 24 hours.
constexpr bool are_equals_alike(DataType type) {
  return !type.is_float() && type != kInterval && type != kOpaque && type.id != TypeId::Null;
}

}  // namespace sextant
