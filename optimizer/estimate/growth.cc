#include "optimizer/estimate/growth.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace sextant {
namespace {

// The rows that arrived between the observation and a later row count, if that count suggests that
// the table keeps only a rolling period of time.
//
// A table that keeps 21 days has about as many rows after 26 hours, although 4,000 have come, since
// its oldest 26 hours have left. If the count is 600 higher and those hours held 3,400 rows, then
// retention implies 4,000 new rows. That is accepted if it fits the forecast, and either the column
// is known to advance or plain growth does not fit.
std::optional<double> arrivals_under_retention(const Forecast& lead, Trend trend, RowReport report,
                                               double change, double delay) {
  constexpr double kFit = 1.35;
  if (change == 0 ||
      (change > 0 && trend != Trend::Rolling && (!report.is_net || trend != Trend::Unknown)))
    return {};
  const double predicted = lead.expected_within(delay);
  const auto miss = [&](double arrivals) {
    const double ratio = (std::max(arrivals, 0.0) + 1) / (predicted + 1);
    return std::max(ratio, 1 / ratio);
  };
  const double arrivals = change + lead.oldest_rows(delay);
  if (miss(arrivals) < kFit && (advances(trend) || miss(change) > kFit))
    return std::max(arrivals, change);
  // Old rows are often removed in bulk, once a day or a month.
  if (advances(trend)) return std::max(predicted, change);
  return {};
}

// Whether new rows get values past the column's maximum. Without an observed trend, that is assumed
// of an identity column, and of a unique one that fills at least a fifth of its range.
bool is_ascending_id(const Table& table, const TableStatistics& statistics, Ordinal ordinal) {
  const ColumnStatistics& column = statistics.columns[ordinal];
  if (!table.columns[ordinal].type.is_integer() || !column.min || !column.max) return false;
  if (column.trend != Trend::Unknown) return advances(column.trend);
  const bool is_unique = column.distinct >= 0.95 * *statistics.rows ||
                         std::ranges::any_of(table.keys, [&](const UniqueKey& key) {
                           return key.columns.size() == 1 && key.columns[0] == ordinal;
                         });
  const double span = column.max->to_double() - column.min->to_double() + 1;
  return table.columns[ordinal].identity || (is_unique && *statistics.rows >= 0.2 * span);
}

}  // namespace

Growth predict_growth(const Table& table, const TableStatistics& statistics,
                      std::optional<RowReport> report, const Settings& settings) {
  const double observed = *statistics.rows;
  Growth growth{.rows = report ? report->rows : observed};
  const bool adapts = settings.time_prediction == TimePrediction::Adaptive;
  const size_t columns = std::min(table.columns.size(), statistics.columns.size());
  const int64_t until = adapts && report ? std::max(settings.now, report->at) : settings.now;
  for (Ordinal i = 0; i < columns; ++i) {
    if (auto forecast = Forecast::of_time(statistics, i, table.columns[i].type,
                                          settings.time_prediction, until))
      growth.forecasts.emplace_back(i, *std::move(forecast));
  }
  if (!adapts) {
    for (const auto& [column, forecast] : growth.forecasts)
      growth.rows = std::max(growth.rows, observed + forecast.added({}));
    return growth;
  }

  const double change = growth.rows - observed;
  const double delay =
      report ? static_cast<double>(report->at) - static_cast<double>(statistics.observed_at) : 0;
  const auto has_trend = [&](auto test) {
    return std::ranges::any_of(std::views::iota(size_t{0}, columns), [&](size_t i) {
      return test(statistics.columns[i].trend) &&
             TimeCoding::of(statistics.columns[i], table.columns[i].type);
    });
  };
  bool rolls = has_trend([](Trend trend) { return trend == Trend::Rolling; });
  bool loses_oldest = rolls || (change < 0 && has_trend(advances));
  double arrivals = std::max(change, 0.0);
  if (delay > 0 && !growth.forecasts.empty()) {
    // The column with the most slots in its timeline, usually a timestamp, predicts best.
    const auto& [column, lead] = *std::ranges::max_element(
        growth.forecasts, {},
        [&](const auto& each) { return statistics.columns[each.first].timeline.size(); });
    const Trend trend = statistics.columns[column].trend;
    const std::optional<double> retained =
        arrivals_under_retention(lead, trend, *report, change, delay);
    arrivals = retained.value_or(arrivals);
    rolls |= retained.has_value();
    // The oldest rows are taken to be gone only if the trend confirms that the column advances. One
    // count is weak evidence, and it does more harm to estimate an old range as empty than as full.
    loses_oldest = rolls && advances(trend);
  }

  const double known_rows = growth.rows;
  for (auto& [column, forecast] : growth.forecasts) {
    const double present = 1 - (statistics.columns[column].nulls.value_or(0) / observed);
    if (delay > 0) forecast.scale_to(arrivals * present, delay);
  }
  for (const auto& [column, forecast] : growth.forecasts) {
    arrivals = std::max(arrivals, forecast.added({}));
    if (!rolls)
      growth.rows = std::max(growth.rows, std::min(observed, known_rows) + forecast.added({}));
  }
  if (loses_oldest)
    growth.expired_rows = std::clamp(observed + arrivals - growth.rows, 0.0, observed);

  for (Ordinal i = 0; arrivals >= 1 && i < columns; ++i) {
    if (!is_ascending_id(table, statistics, i) ||
        std::ranges::contains(growth.forecasts, i, &std::pair<Ordinal, Forecast>::first)) {
      continue;
    }
    if (auto forecast = Forecast::of_ids(statistics, i, table.columns[i].type, arrivals))
      growth.forecasts.emplace_back(i, *std::move(forecast));
  }
  return growth;
}

}  // namespace sextant
