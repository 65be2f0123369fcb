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
  double rows = 0;           // with those that have been reported or predicted since
  double expired_rows = 0;   // the oldest of the observed ones, which have left
  std::vector<std::pair<Ordinal, Forecast>> forecasts;

  // Knows nothing if the table has no statistics.
  const ColumnStatistics& column(Ordinal ordinal) const;
  const Forecast* forecast(Ordinal ordinal) const;
  const RowSample* sample() const {
    return statistics != nullptr ? statistics->sample.get() : nullptr;
  }
  double observed_values(Ordinal ordinal) const;  // rows that are not NULL
  // By the statistics and the declared keys.
  std::optional<double> observed_distinct(Ordinal ordinal) const;
  ValueDistribution distribution(Ordinal ordinal) const;
  bool is_key(Ordinal ordinal) const;
};

// Between which values the column lies, if that is known.
std::optional<ValueRange> bounds_of(const ColumnEstimate& column);

}  // namespace sextant
