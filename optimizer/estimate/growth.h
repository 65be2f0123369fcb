#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "optimizer/estimate/forecast.h"

namespace sextant {

// How a table is estimated to have changed since its statistics were observed.
struct Growth {
  double rows = 0;  // the current row count
  // How many of the oldest observed rows have been deleted. Any other deletions are taken to be
  // spread evenly.
  double expired_rows = 0;
  std::vector<std::pair<Ordinal, Forecast>> forecasts;
};

// `report` is the latest row count, if there is one. `statistics` must have a row count, and must
// outlive the result.
Growth predict_growth(const Table& table, const TableStatistics& statistics,
                      std::optional<RowReport> report, const Settings& settings);

}  // namespace sextant
