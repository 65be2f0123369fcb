#pragma once

#include <optional>
#include <vector>

#include "optimizer/catalog/settings.h"
#include "optimizer/catalog/statistics.h"
#include "optimizer/estimate/value_distribution.h"

namespace sextant {

// The rows that a time column has gained since its statistics were observed, and where they lie.
class Forecast {
 public:
  // Nothing if the column is not expected to have moved. The statistics outlive the result.
  static std::optional<Forecast> of(const TableStatistics& table, Ordinal column, DataType type,
                                    std::optional<RowReport> report, const Settings& settings);

  // Never more than the recorded rows, unless more have been reported.
  double added(const ValueRange& range) const;
  // The least and the greatest value that new rows are expected to have.
  double earliest() const;
  double latest() const;

 private:
  Forecast(const ColumnStatistics& column, DataType type, double rows);

  bool has_stopped(double observed_at) const;
  bool learn_rhythm(double observed_at, double elapsed);
  void scale_to(double reported_rows, double report_delay);
  double recorded_before(double moment) const;
  double expected_before(double moment) const;
  double expected(double from, double to) const;
  double mirrored(const ValueRange& range) const;

  const ColumnStatistics* column_;
  DataType type_;
  ValueDistribution values_;
  std::vector<double> rows_before_slot_;
  bool mirror_ = false;

  // Moments and lengths are in microseconds. New rows lie between `start_` and `end_`.
  double start_ = 0;
  double end_ = 0;
  double most_rows_ = 0;

  // The future repeats the mean of the last `periods_` periods before `origin_`.
  double origin_ = 0;
  double period_ = 0;
  int periods_ = 0;
  double rows_per_period_ = 0;
  double level_ = 1;

  // Up to `reported_until_` the number of new rows is known.
  double reported_until_ = 0;
  double reported_rows_ = 0;
  double scale_after_report_ = 1;
};

}  // namespace sextant
