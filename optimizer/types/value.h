#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "optimizer/types/data_type.h"

namespace sextant {

__extension__ using Int128 = __int128;

// Intervals are compared and hashed by their total length, with 30 days to a month.
struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;
};

// One SQL value, which owns its bytes. It is used for literals and statistics. Rows are held in
// Vectors.
class Value {
 public:
  Value() = default;

  static Value null(DataType type) { return {type, std::monostate{}}; }
  static Value boolean(bool value) { return {kBool, value}; }
  // Makes an integer, a date, a time or a timestamp.
  static Value integer(DataType type, int64_t value) { return {type, value}; }
  static Value decimal(DataType type, Int128 unscaled) { return {type, unscaled}; }
  static Value floating(DataType type, double value) { return {type, value}; }
  static Value string(std::string bytes, DataType type = kString) {
    return {type, std::move(bytes)};
  }
  static Value interval(Interval value) { return {kInterval, value}; }

  // Parses the text as a cast from text would. Throws InvalidArgument or OutOfRange.
  static Value parse(DataType type, std::string_view text);

  DataType type() const { return type_; }
  bool is_null() const { return std::holds_alternative<std::monostate>(payload_); }
  bool as_bool() const { return std::get<bool>(payload_); }
  int64_t as_integer() const { return std::get<int64_t>(payload_); }
  Int128 as_unscaled() const { return std::get<Int128>(payload_); }
  double as_floating() const { return std::get<double>(payload_); }
  const std::string& as_string() const { return std::get<std::string>(payload_); }
  Interval as_interval() const { return std::get<Interval>(payload_); }

  // What a cast to text gives; "NULL" for NULL.
  std::string to_string() const;
  // Maps the value to a number in a way that preserves order, for interpolation.
  double to_double() const;
  size_t hash() const;

  // Whether the values have the same type and the same contents. Unlike in SQL, NULL equals NULL,
  // and -0.0 differs from 0.0.
  bool operator==(const Value& other) const;

 private:
  using Payload =
      std::variant<std::monostate, bool, int64_t, Int128, double, std::string, Interval>;

  Value(DataType type, Payload payload) : type_(type), payload_(std::move(payload)) {}

  DataType type_;
  Payload payload_;
};

// SQL's order of two values of one type, neither NULL. NaN equals itself and is the greatest.
std::weak_ordering compare(const Value& a, const Value& b);

}  // namespace sextant
