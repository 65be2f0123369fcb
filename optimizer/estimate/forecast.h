#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "optimizer/catalog/settings.h"
#include "optimizer/catalog/statistics.h"
#include "optimizer/estimate/time_coding.h"
#include "optimizer/estimate/value_distribution.h"

namespace sextant {

// Predicts the rows that an advancing column has gained since its statistics were observed, and
// where they lie. The column holds times, in any TimeCoding, or ascending ids.
//
// If a table gains 1,000 rows a day and was analyzed two days ago, its histogram has no rows for
// the last 24 hours. The forecast adds about 1,000.
class Forecast {
 public:
  struct PredictedValue {
    Value value;
    double rows = 0;  // how many new rows have a value near this one
  };

  // Forecasts a time column up to `now`, from the rate at which it gained rows in the past. Returns
  // nothing if the column is not expected to have gained any. The statistics must outlive the
  // result.
  static std::optional<Forecast> of_time(const TableStatistics& table, Ordinal column,
                                         DataType type, TimePrediction method, int64_t now);
  // Forecasts a column of ids, given that the table has gained `rows`. The new ids continue from
  // the maximum, with gaps as wide as those between the old ones.
  static std::optional<Forecast> of_ids(const TableStatistics& table, Ordinal column, DataType type,
                                        double rows);

  // The rows that a time column is expected to gain within `delay` microseconds of the observation.
  double expected_within(double delay) const { return expected(start_, start_ + delay); }
  // The recorded rows in the column's first `length` microseconds. A table that keeps a fixed
  // period of time loses these as it gains new ones.
  double oldest_rows(double length) const;
  // Corrects the forecast by a count of the rows that really came within `report_delay`
  // microseconds of the observation.
  void scale_to(double reported_rows, double report_delay);

  // The new rows in the range. A forecast at most doubles the table, unless a report has shown
  // more.
  double added(const ValueRange& range) const;
  // The greatest value that new rows are expected to have. Nothing if the column holds text.
  std::optional<double> latest() const;
  // Up to `count` values that stand for the new rows, evenly spaced between the first and the last.
  std::vector<PredictedValue> values(int count) const;

 private:
  Forecast(const ColumnStatistics& column, DataType type, double rows);

  bool has_stopped(double observed_at) const;
  bool learn_rhythm(double observed_at, double elapsed);
  double moment_at(Cut cut) const;
  Value value_at(double moment) const;
  double added_between(double from, double to) const;
  double recorded_before(double moment) const;
  double expected_before(double moment) const;
  double expected(double from, double to) const;
  double mirrored(const ValueRange& range) const;

  // A column that holds times as text or numbers, such as 20240131, has its statistics decoded into
  // those of a date or timestamp.
  std::optional<TimeCoding> coding_;
  std::shared_ptr<const ColumnStatistics> decoded_;
  const ColumnStatistics* column_;
  DataType type_;
  ValueDistribution values_;
  std::vector<double> rows_before_slot_;
  bool mirror_ = false;

  // Positions and lengths below are in microseconds for a time column, and in ids for an id column.
  // New rows lie between `start_` and `end_`.
  double start_ = 0;
  double end_ = 0;
  double most_rows_ = 0;

  // Each future period is predicted as the mean of the last `periods_` periods before `origin_`.
  double origin_ = 0;
  double period_ = 0;
  int periods_ = 0;
  double rows_per_period_ = 0;
  double level_ = 1;
  double uniform_weight_ = 0;

  // Up to `reported_until_` the number of new rows is known.
  double reported_until_ = 0;
  double reported_rows_ = 0;
  double scale_after_report_ = 1;
};

}  // namespace sextant
