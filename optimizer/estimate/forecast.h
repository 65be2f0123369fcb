#pragma once

#include <optional>
#include <vector>

#include <memory>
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
    double rows = 0;  // that it stands for
  };

  // By the column's own history, up to `now`. Nothing if it is not expected to have moved. The
  // statistics outlive the result.
  static std::optional<Forecast> of_time(const TableStatistics& table, Ordinal column,
                                         DataType type, TimePrediction method, int64_t now);
  // So many new rows go on from the maximum, as densely as the old ones.
  static std::optional<Forecast> of_ids(const TableStatistics& table, Ordinal column, DataType type,
                                        double rows);

  // Of a time column: the rows that are expected within so many microseconds of the observation,
  // and the oldest rows, of a stretch that is as long.
  double expected_within(double delay) const { return expected(start_, start_ + delay); }
  double oldest_rows(double length) const;
  // Tells how many rows have really come within that time.
  void scale_to(double reported_rows, double report_delay);

  // Never more than the recorded rows, unless more have been reported.
  double added(const ValueRange& range) const;
  // The greatest value that new rows are expected to have. Nothing if that is a text.
  std::optional<double> latest() const;
  // Evenly spaced over the new rows.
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

  // A column that spells its times is described by the statistics of a date or timestamp.
  std::optional<TimeCoding> coding_;
  std::shared_ptr<const ColumnStatistics> decoded_;
  const ColumnStatistics* column_;
  DataType type_;
  ValueDistribution values_;
  std::vector<double> rows_before_slot_;
  bool mirror_ = false;

  // Moments and lengths are in microseconds, or in ids. New rows lie between `start_` and `end_`.
  double start_ = 0;
  double end_ = 0;
  double most_rows_ = 0;

  // The future repeats the mean of the last `periods_` periods before `origin_`.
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
