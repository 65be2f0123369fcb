#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "optimizer/estimate/forecast.h"

namespace sextant {

// What has become of a table since its columns were observed.
struct Growth {
  double rows = 0;  // now
  // Of the observed rows, the oldest so many are gone. Any other loss is taken to be even.
  double expired_rows = 0;
  std::vector<std::pair<Ordinal, Forecast>> forecasts;
};

// `report` is the latest row count, if there is one. The statistics have `rows`, and outlive the
// result.
Growth predict_growth(const Table& table, const TableStatistics& statistics,
                      std::optional<RowReport> report, const Settings& settings);

}  // namespace sextant
