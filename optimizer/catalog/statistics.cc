#include "optimizer/catalog/statistics.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <cmath>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/types/error.h"
#include "optimizer/types/ordering.h"

namespace sextant {
namespace {

constexpr double kLargestCount = 1e18;
constexpr size_t kLongestList = 10'000;
// Counts that come from samples or from fractions do not add up exactly.
constexpr double kTolerance = 1.05;

// Checks one part of a table's statistics, and names it when it refuses.
class StatisticsCheck {
 public:
  StatisticsCheck(const Table& table, std::string part) : table_(table), part_(std::move(part)) {}

  template <typename... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("impossible statistics for table \"", display_name(table_.name), "\"",
                             part_, ": ", parts...));
  }

  void count(std::string_view what, std::optional<double> number) const {
    if (number && !(*number >= 0 && *number <= kLargestCount)) {
      refuse(what, " is ", *number, ", and must be from 0 to ", kLargestCount);
    }
  }

  void length(std::string_view what, size_t size) const {
    if (size > kLongestList) refuse(what, " has ", size, " entries; the most is ", kLongestList);
  }

  void fits(std::string_view what, double sum, std::optional<double> rows) const {
    if (rows && sum > (*rows * kTolerance) + 1) {
      refuse(what, " add up to ", sum, " rows, of only ", *rows, " that are not NULL");
    }
  }

  void value(std::string_view what, const Value& value, const ColumnStatistics& column) const {
    if (value.is_null()) refuse(what, " is NULL");
    if (value.type().is_float() && std::isnan(value.as_floating())) refuse(what, " is NaN");
    if (column.min && compare(value, *column.min) < 0) {
      refuse(what, " ", value.to_string(), " is below the minimum ", column.min->to_string());
    }
    if (column.max && compare(value, *column.max) > 0) {
      refuse(what, " ", value.to_string(), " is above the maximum ", column.max->to_string());
    }
  }

  void sketch(const DistinctSketch& sketch, std::optional<double> rows) const {
    length("the sketch", sketch.hashes.size());
    if (sketch.hashes.size() != sketch.rows.size())
      refuse("the sketch needs a count for each hash");
    if (std::ranges::adjacent_find(sketch.hashes, std::greater_equal{}) != sketch.hashes.end() ||
        (!sketch.hashes.empty() && sketch.hashes.back() > sketch.limit)) {
      refuse("the sketch's hashes must ascend, up to its limit");
    }
    if (std::ranges::contains(sketch.rows, 0)) refuse("the sketch counts a value with no rows");
    double sum = 0;
    for (const uint64_t count : sketch.rows) sum += static_cast<double>(count);
    fits("the sketch's counts", sum, rows.value_or(kLargestCount));
  }

 private:
  const Table& table_;
  std::string part_;
};

void check_listed_values(const StatisticsCheck& check, ColumnStatistics& column,
                         std::optional<double> values) {
  check.length("the list of frequent values", column.frequent_values.size());
  check.length("the histogram", column.histogram.size());
  double listed = 0;
  for (const FrequentValue& frequent : column.frequent_values) {
    check.value("the frequent value", frequent.value, column);
    check.count("the count of a frequent value", frequent.rows);
    listed += frequent.rows;
  }
  const auto precedes = [](const Value& a, const Value& b) { return compare(a, b) < 0; };
  const auto out_of_order = std::not_fn(precedes);
  std::ranges::sort(column.frequent_values, precedes, &FrequentValue::value);
  const auto repeat =
      std::ranges::adjacent_find(column.frequent_values, out_of_order, &FrequentValue::value);
  if (repeat != column.frequent_values.end()) {
    check.refuse("the frequent value ", repeat->value.to_string(), " is listed twice");
  }
  for (const HistogramBucket& bucket : column.histogram) {
    check.value("the bucket bound", bucket.upper, column);
    check.count("the count of a bucket", bucket.rows);
    listed += bucket.rows;
  }
  if (!std::ranges::is_sorted(column.histogram, precedes, &HistogramBucket::upper)) {
    check.refuse("the bounds of the buckets must ascend");
  }
  check.fits("frequent values and buckets", listed, values);
}

void check_timeline(const StatisticsCheck& check, const ColumnStatistics& column, DataType type,
                    std::optional<double> values) {
  if (column.timeline.empty()) return;
  if (!type.is_point_in_time() || !column.min || !column.max) {
    check.refuse("a timeline needs a date or timestamp column with a minimum and a maximum");
  }
  check.length("the timeline", column.timeline.size());
  if (std::ranges::adjacent_find(column.timeline, std::greater_equal{}, &TimeSlot::slot) !=
      column.timeline.end()) {
    check.refuse("the slots of the timeline must ascend");
  }
  double sum = 0;
  for (const TimeSlot& slot : column.timeline) {
    check.count("the count of a slot", slot.rows);
    sum += slot.rows;
  }
  check.fits("the slots of the timeline", sum, values);
}

void check_column(const StatisticsCheck& check, ColumnStatistics& column, DataType type,
                  std::optional<double> rows) {
  check.count("the count of NULLs", column.nulls);
  check.count("the distinct count", column.distinct);
  check.count("the width", column.width);
  if (rows && column.nulls > *rows)
    check.refuse("it has ", *column.nulls, " NULLs in ", *rows, " rows");
  if (column.min) check.value("the minimum", *column.min, column);
  if (column.max) check.value("the maximum", *column.max, column);
  const std::optional<double> values =
      rows.transform([&](double all) { return all - column.nulls.value_or(0); });
  check_listed_values(check, column, values);
  check_timeline(check, column, type, values);
  if (column.sketch) {
    check.sketch(*column.sketch, values);
    if (!column.distinct) column.distinct = std::min(column.sketch->distinct(), kLargestCount);
  }
  if (column.distinct && values) column.distinct = std::min(*column.distinct, *values);
}

void check_group(const StatisticsCheck& check, ColumnGroup& group, std::optional<double> rows) {
  std::ranges::sort(group.columns);
  if (group.columns.size() < 2 ||
      std::ranges::adjacent_find(group.columns) != group.columns.end()) {
    check.refuse("a group needs two or more different columns");
  }
  check.count("the distinct count of a group", group.distinct);
  if (group.sketch) {
    check.sketch(*group.sketch, rows);
    if (group.distinct == 0) group.distinct = group.sketch->distinct();
  }
  group.distinct = std::max(1.0, std::min(group.distinct, rows.value_or(kLargestCount)));
}

}  // namespace

void validate(TableStatistics& statistics, const Table& table) {
  const StatisticsCheck check(table, "");
  check.count("the row count", statistics.rows);
  check.count("the row width", statistics.row_width);
  check.count("the size in bytes", statistics.bytes);
  if (statistics.report) check.count("the row count", statistics.report->rows);
  statistics.columns.resize(table.columns.size());
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    check_column({table, absl::StrCat(", column \"", column.name, "\"")}, statistics.columns[i],
                 column.type, statistics.rows);
  }
  if (statistics.groups.size() > kMaxColumnGroups)
    check.refuse("it has over ", kMaxColumnGroups, " groups");
  for (ColumnGroup& group : statistics.groups) check_group(check, group, statistics.rows);
  if (statistics.sample && static_cast<double>(statistics.sample->size) > statistics.rows) {
    check.refuse("the sample has more rows than the table");
  }
}

std::optional<RowReport> latest_count(const Table& table, int64_t now) {
  const TableStatistics* statistics = table.statistics.get();
  if (table.kind == TableKind::Owned) {
    double rows = 0;
    for (const auto& file : table.files) rows += file->rows;
    if (statistics == nullptr) return RowReport{rows, now};
    // If the table has no rows, its pushed statistics describe a what-if case, so the real count of
    // 0 does not override them.
    if (rows != statistics->rows && !table.files.empty()) {
      return RowReport{rows, std::max(now, statistics->observed_at)};
    }
  }
  if (statistics == nullptr || !statistics->report) return {};
  // A report from after `now` that shows no change is ignored, since that could not be known yet.
  const bool foresees =
      statistics->report->at > now && statistics->report->rows == statistics->rows;
  return foresees ? std::nullopt : statistics->report;
}

int64_t max_statistics_age(const Table& table) {
  return table.statistics_policy.max_age > 0 ? table.statistics_policy.max_age : 7 * kMicrosPerDay;
}

bool is_stale(const Table& table, int64_t now) {
  const TableStatistics* statistics = table.statistics.get();
  if (statistics == nullptr) return false;
  int64_t confirmed_at = statistics->observed_at;
  if (const std::optional<RowReport> count = latest_count(table, now); count && statistics->rows) {
    const double change = std::abs(count->rows - *statistics->rows);
    if (change > kStaleAfterFraction * *statistics->rows) return true;
    if (change == 0) confirmed_at = std::max(confirmed_at, count->at);
  }
  return confirmed_at != 0 && Int128{now} - confirmed_at > max_statistics_age(table);
}

bool remove_values(TableStatistics& statistics) {
  bool had_any = std::exchange(statistics.sample, nullptr) != nullptr;
  for (ColumnStatistics& column : statistics.columns) {
    had_any |= column.min || column.max || !column.frequent_values.empty() ||
               !column.histogram.empty() || column.sketch || !column.timeline.empty();
    column = {.nulls = column.nulls, .distinct = column.distinct, .width = column.width};
  }
  for (ColumnGroup& group : statistics.groups)
    had_any |= std::exchange(group.sketch, {}).has_value();
  return had_any;
}

}  // namespace sextant
