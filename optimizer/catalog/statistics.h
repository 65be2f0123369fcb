#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "optimizer/types/value.h"

namespace sextant {

struct FrequentValue {
  Value value;
  double rows = 0;
};

// The rows above the previous bucket's bound (from the column's minimum, in the first) up to and
// including `upper`. NULLs and frequent values are not counted in buckets.
struct HistogramBucket {
  Value upper;
  double rows = 0;
};

// Anything may be unknown. Values have the column's type.
struct ColumnStatistics {
  std::optional<double> nulls;
  std::optional<double> distinct;  // not counting NULL
  std::optional<double> width;     // mean bytes
  std::optional<Value> min;
  std::optional<Value> max;
  std::vector<FrequentValue> frequent_values;
  std::vector<HistogramBucket> histogram;
};

// Statistics steer costs. They prove nothing.
struct TableStatistics {
  std::optional<double> rows;
  std::optional<double> row_width;
  std::optional<double> bytes;            // in storage
  int64_t observed_at = 0;                // microseconds since 1970, UTC
  std::vector<ColumnStatistics> columns;  // one for each of the table's columns, in their order
};

}  // namespace sextant
