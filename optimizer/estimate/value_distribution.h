#pragma once

#include <optional>

#include "optimizer/catalog/statistics.h"
#include "optimizer/estimate/value_range.h"

namespace sextant {

// Counts the rows of a column that lie in a range, from whatever its statistics hold. For x BETWEEN
// 10 AND 20, it adds the rows of the frequent values in that range to an interpolated count of the
// other values there.
class ValueDistribution {
 public:
  // `rows` counts the column's non-NULL rows. The statistics must outlive this object.
  ValueDistribution(const ColumnStatistics& statistics, double rows, double distinct);

  double rows() const { return rows_; }
  // The rows whose values are not listed as frequent: their total, and the mean for one such value.
  double other_rows() const { return other_rows_; }
  double rows_per_other_value() const { return rows_per_other_value_; }
  // The range from the column's minimum to its maximum, or nothing if those are unknown.
  const std::optional<ValueRange>& bounds() const { return bounds_; }

  double rows_at(Point point) const;
  // These require bounds() to be known.
  double other_rows_through(Point point) const;
  double rows_before(Cut cut) const;
  double rows_in(const ValueRange& range) const;
  // The value that has `rank` rows before it. Only for columns of numbers or times.
  double place_of_rank(double rank) const;

 private:
  const FrequentValue* find_frequent(Point point) const;
  bool timeline_covers(Point point) const;
  double timeline_rows_after(Cut cut) const;

  const ColumnStatistics& statistics_;
  double rows_;
  double other_rows_;
  double rows_per_other_value_ = 0;
  std::optional<ValueRange> bounds_;
};

// The statistics' own minimum and maximum, or else those of the values that they list.
std::optional<ValueRange> bounds_of(const ColumnStatistics& statistics);

}  // namespace sextant
