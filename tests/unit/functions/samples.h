#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "optimizer/types/decimal.h"
#include "optimizer/types/value.h"

namespace sextant {

inline constexpr std::array kSampleTypes{kBool,
                                         kInt16,
                                         kInt32,
                                         kInt64,
                                         DataType::decimal(4, 2),
                                         DataType::decimal(18, 0),
                                         DataType::decimal(38, 2),
                                         DataType::decimal(38, 30),
                                         kFloat32,
                                         kFloat64,
                                         kString,
                                         kDate,
                                         kTime,
                                         kTimestamp,
                                         kTimestampTz,
                                         kInterval};

inline std::vector<std::string_view> sample_texts(DataType type) {
  if (type == kBool) return {"true", "false"};
  if (type.is_float()) return {"0", "-1", "2.5", "3e38", "Infinity", "NaN"};
  if (type.is_numeric()) return {"0", "-1", "2", "7.5"};
  if (type == kString)
    return {"", "a%", "year", "12", "é_\\", "a text of more than thirty-two bytes, a"};
  if (type == kTime) return {"00:00", "23:59:59.5"};
  if (type == kInterval) return {"0", "-1 month 2 days", "100000000 years", "01:30"};
  return {"1970-01-01", "2024-02-29 12:30", "4000-01-01 BC", "290000-12-31"};
}

// NULL, some ordinary values and the extremes.
inline std::vector<Value> sample_values(DataType type) {
  std::vector<Value> values{Value::null(type)};
  for (const std::string_view text : sample_texts(type)) {
    if (!type.is_integer() || !text.contains('.')) values.push_back(Value::parse(type, text));
  }
  if (!type.is_numeric() || type.is_float()) return values;
  for (const Int128 extreme : {exact_range(type).min, exact_range(type).max}) {
    values.push_back(type.is_integer() ? Value::integer(type, static_cast<int64_t>(extreme))
                                       : Value::decimal(type, extreme));
  }
  return values;
}

}  // namespace sextant
