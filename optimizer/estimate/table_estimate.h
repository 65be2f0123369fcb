#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "optimizer/estimate/estimate.h"
#include "optimizer/estimate/forecast.h"
#include "optimizer/estimate/value_distribution.h"

namespace sextant {

// One mention of a table, as it is expected to be when the query runs.
struct TableEstimate {
  TableEstimate(const TableRef& table, const PlanContext& context);

  TableRef source;
  const TableStatistics* statistics = nullptr;
  double observed_rows = 0;  // at least 1; a guess if there is no count
  double rows = 0;           // includes the rows reported or predicted since
  double expired_rows = 0;   // how many of the oldest observed rows have been deleted
  std::vector<std::pair<Ordinal, Forecast>> forecasts;

  // Returns empty column statistics if the table has none.
  const ColumnStatistics& column(Ordinal ordinal) const;
  const Forecast* forecast(Ordinal ordinal) const;
  const RowSample* sample() const {
    return statistics != nullptr ? statistics->sample.get() : nullptr;
  }
  double observed_values(Ordinal ordinal) const;  // rows that are not NULL
  // The column's distinct count, if the statistics or a declared key give it.
  std::optional<double> observed_distinct(Ordinal ordinal) const;
  ValueDistribution distribution(Ordinal ordinal) const;
  bool is_key(Ordinal ordinal) const;
};

// The column's lower and upper bounds, if both are known.
std::optional<ValueRange> bounds_of(const ColumnEstimate& column);

}  // namespace sextant
