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

// Compares and hashes by its length, with 30 days to a month.
struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;
};

// One SQL value, owning its bytes. For literals and statistics; rows travel in vectors.
class Value {
 public:
  Value() = default;

  static Value null(DataType type) { return {type, std::monostate{}}; }
  static Value boolean(bool value) { return {kBool, value}; }
  // Integers, dates, times and timestamps.
  static Value integer(DataType type, int64_t value) { return {type, value}; }
  static Value decimal(DataType type, Int128 unscaled) { return {type, unscaled}; }
  static Value floating(DataType type, double value) { return {type, value}; }
  static Value string(std::string bytes, DataType type = kString) {
    return {type, std::move(bytes)};
  }
  static Value interval(Interval value) { return {kInterval, value}; }

  // Reads what a cast from text would. Throws InvalidArgument or OutOfRange.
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
  // A place on the number line that keeps the order of values, for interpolation.
  double to_double() const;
  size_t hash() const;

  // Identity: the same type and the same contents. NULL equals NULL; -0.0 is not 0.0.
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
