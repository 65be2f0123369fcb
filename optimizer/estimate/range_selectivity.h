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
  // Both arguments must outlive this object.
  RangeSelectivity(const ColumnEstimate& column, PlanContext& context);

  // How the last answer was found.
  std::string_view method() const { return method_; }
  bool predicts() const { return forecast_ != nullptr; }

  // The fraction of the values that lie in the range has two parts. in() gives the part that the
  // statistics observed, and predicted_in() the part that is predicted to have arrived since.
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
  double expired_ = 0;  // how many of the rows with the lowest values have been deleted
  double old_scale_ = 1;
  std::string_view method_ = kByGuess;
};

}  // namespace sextant
