#pragma once

#include <optional>
#include <string_view>

#include "optimizer/estimate/table_estimate.h"

namespace sextant {

inline constexpr std::string_view kByGuess = "guess";
// The selectivity of `x < y` where nothing is known of either.
inline constexpr double kUnknownBound = 1.0 / 3;

// Estimates the fraction of a column's non-NULL values that lie in a range. It uses the column's
// statistics, a normal approximation if the column is computed, or else a guess. For values that
// are uniform from 0 to 100, the range from 20 to 30 gives about 0.1.
class RangeSelectivity {
 public:
  // Both outlive this object.
  RangeSelectivity(const ColumnEstimate& column, PlanContext& context);

  // How the last answer was found.
  std::string_view method() const { return method_; }
  bool predicts() const { return forecast_ != nullptr; }

  // Those that were observed, and those that are predicted to have come since.
  double in(const ValueRange& range);
  double predicted_in(const ValueRange& range) const;

 private:
  ValueRange within_column(const ValueRange& range) const;
  double old_rows(const ValueRange& range) const;
  double new_rows(const ValueRange& range) const;
  double at(const ValueRange& point);
  std::optional<double> computed(const ValueRange& range);
  double evenly_before(Cut cut) const;

  const ColumnEstimate& column_;
  PlanContext& context_;
  std::optional<ValueRange> bounds_;
  std::optional<ValueDistribution> distribution_;
  const Forecast* forecast_ = nullptr;
  double total_ = 0;
  double expired_ = 0;  // the lowest of the observed values, whose rows have left
  double old_scale_ = 1;
  std::string_view method_ = kByGuess;
};

}  // namespace sextant
