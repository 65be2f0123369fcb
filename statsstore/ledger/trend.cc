#include "statsstore/ledger/trend.h"

#include <algorithm>

#include "optimizer/estimate/forecast.h"
#include "optimizer/estimate/time_scale.h"

namespace sextant {
namespace {

// Fewer rows than this show nothing.
constexpr double kTellingRows = 8;

ValueDistribution distribution_of(const TableStatistics& table, Ordinal column) {
  const double values = table.rows.value_or(0) - table.columns[column].nulls.value_or(0);
  return {table.columns[column], values, table.columns[column].distinct.value_or(values)};
}

Trend trend_between(const TableStatistics& before, const TableStatistics& after, Ordinal column,
                    DataType type) {
  const ValueDistribution old_values = distribution_of(before, column);
  const ValueDistribution new_values = distribution_of(after, column);
  const auto elapsed = static_cast<double>(after.observed_at - before.observed_at);
  if (!old_values.bounds() || !new_values.bounds() || elapsed <= 0) return Trend::Unknown;

  const Point last = old_values.bounds()->high.point;
  const ValueRange head{{last, false}, kHighestCut};
  const double advance = (new_values.bounds()->high.point.number - last.number) * unit_length(type);
  const double added = new_values.rows() - old_values.rows();
  const double added_at_head = new_values.rows_in(head) - old_values.rows_in(head);
  // With no histogram, rows that are spread evenly say nothing of where the new ones went.
  const ColumnStatistics& detail = after.columns[column];
  const bool shaped = !detail.histogram.empty() || !detail.frequent_values.empty();
  if (added >= kTellingRows && added_at_head < 0.1 * added && (shaped || advance <= 0) &&
      (advance != 0 || type != kDate || shaped)) {
    return Trend::Still;
  }
  // History that is being loaded moves much faster than the clock.
  if (advance > 0) return advance <= (4 * elapsed) + kDayLength ? Trend::Advancing : Trend::Unknown;

  const std::optional<Forecast> forecast =
      Forecast::of(before, column, type, {}, {.now = after.observed_at});
  const bool overdue = forecast && forecast->added({{last, true}, kHighestCut}) >= kTellingRows;
  return overdue ? Trend::Still : Trend::Unknown;
}

}  // namespace

bool is_backfill(const Table& table, const TableStatistics& total, const TableStatistics& part) {
  bool behind = false;
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    const DataType type = table.columns[i].type;
    if (!type.is_point_in_time() || !total.columns[i].max || !part.columns[i].max) continue;
    if (!Forecast::of(total, i, type, {}, {.now = part.observed_at})) continue;
    if (compare(*part.columns[i].max, *total.columns[i].max) >= 0) return false;
    behind = true;
  }
  return behind;
}

void observe_trends(const Table& table, const TableStatistics& before, TableStatistics& after,
                    bool whole) {
  std::vector<Trend> seen(table.columns.size());
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    const DataType type = table.columns[i].type;
    if (type.is_point_in_time()) seen[i] = trend_between(before, after, i, type);
  }
  const bool some_advanced = std::ranges::contains(seen, Trend::Advancing);
  for (Ordinal i = 0; i < table.columns.size(); ++i) {
    Trend& trend = after.columns[i].trend;
    if (trend != Trend::Unknown) continue;  // a push has declared it
    // A part may be a backfill, which does not undo what was seen before.
    const bool could_have_moved =
        whole || (some_advanced && before.columns[i].trend != Trend::Advancing);
    const bool telling =
        seen[i] == Trend::Advancing || (seen[i] == Trend::Still && could_have_moved);
    trend = telling ? seen[i] : before.columns[i].trend;
  }
}

}  // namespace sextant
