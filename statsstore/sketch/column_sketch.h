#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>

#include "optimizer/catalog/statistics.h"
#include "statsstore/sketch/value_counter.h"

namespace sextant {

// The part of a TableSketch that looks at one column.
class ColumnSketch {
 public:
  ColumnSketch(DataType type, size_t capacity) : type_(type), counter_(capacity) {}

  void add(const Vector& values, std::span<const uint64_t> hashes, Picks picks);

  const ValueCounter& counter() const { return counter_; }

  // `sample` holds this column's values in a random sample of the rows.
  ColumnStatistics summary(const Vector& sample) const;

 private:
  template <typename T>
  void measure(const Vector& values);
  template <typename T>
  void extend_bounds(const Vector& values);
  template <typename T>
  void extend_timeline(const Vector& values);
  std::vector<TimeSlot> timeline() const;
  std::vector<HistogramBucket> histogram(const ColumnStatistics& summary,
                                         const Vector& sample) const;

  DataType type_;
  uint64_t rows_ = 0;
  uint64_t values_ = 0;  // the rows that are not NULL
  uint64_t text_bytes_ = 0;
  std::optional<Value> min_;
  std::optional<Value> max_;
  ValueCounter counter_;
  absl::flat_hash_map<int64_t, uint64_t> slots_;
  int64_t first_slot_ = INT64_MIN;  // earlier time slots have been discarded
};

}  // namespace sextant
