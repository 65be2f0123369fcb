#include "statsstore/sketch/coarse.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/types/utf8.h"
#include "statsstore/sketch/size_limits.h"

namespace sextant {
namespace {

// The bucket bounds of a text column are cut to prefixes, so LIKE must not be estimated by
// evaluating it on them. The estimator does that for histograms of 20 buckets or more, so this
// number has to be lower.
constexpr double kCoarseTextBuckets = 16;

template <typename Entries>
double rows_of_all(const Entries& entries) {
  return std::accumulate(entries.begin(), entries.end(), 0.0,
                         [](double sum, const auto& entry) { return sum + entry.rows; });
}

bool is_textual(DataType type) { return type.representation() == Representation::String; }

// Returns the shortest prefix of `text` that sorts after `previous`. After "apple", "apricot"
// becomes "apr".
Value telling_prefix(const Value& previous, const Value& text) {
  const std::string& whole = text.as_string();
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(whole, previous.as_string()).in1 - whole.begin());
  return Value::string(whole.substr(0, utf8_next(whole, shared)), text.type());
}

// Blurs a bucket bound. The number line is divided into cells about as wide as the distance from
// `number` to its nearer neighbour, and the result depends only on the cell that holds `number`.
// Between 1,000 and 1,500, the bound 1,234 becomes a point from 1,152 to 1,279. The point is chosen
// by a hash rather than by rounding, since `x % 2 = 0` is estimated by evaluating it on the bounds.
Value number_nearby(const Value& previous, const Value& number, const Value& next) {
  const DataType type = number.type();
  const auto place = [&](const Value& value) {
    if (type.is_float()) return value.as_floating();
    return type.id == TypeId::Decimal ? static_cast<double>(value.as_unscaled())
                                      : static_cast<double>(value.as_integer());
  };
  const double gap = std::min(place(number) - place(previous), place(next) - place(number));
  if (!std::isnormal(gap)) return previous;
  const double width = std::exp2(std::floor(std::log2(gap)));
  const double cell = std::floor(place(number) / width);
  const double within = static_cast<double>(sketch_hash(Value::floating(kFloat64, cell))) / 0x1p64;
  const double moved = (cell + within) * width;
  if (type.is_float()) {
    return Value::floating(type, type == kFloat32 ? static_cast<float>(moved) : moved);
  }
  if (type.id == TypeId::Decimal)
    return Value::decimal(type, static_cast<Int128>(std::floor(moved)));
  return std::abs(moved) < 0x1p63 ? Value::integer(type, static_cast<int64_t>(std::floor(moved)))
                                  : previous;
}

// Merges `steps` into buckets of many rows each, and blurs the bounds. The steps are in ascending
// order, and each of their bounds is the value of a real row.
std::vector<HistogramBucket> coarse_histogram(std::span<const HistogramBucket> steps,
                                              const Value& min, const Value& max) {
  const DataType type = max.type();
  if (type == kBool || type == kInterval) return {};
  double left = rows_of_all(steps);
  // Except for text, the least depth is half that of an even division into kHistogramBuckets, so
  // that buckets which are already deep enough stay as they are.
  const double share =
      is_textual(type) ? left / kCoarseTextBuckets : left / (2 * kHistogramBuckets);
  const double depth = std::max(2 * kManyRows, share);
  std::vector<HistogramBucket> buckets;
  double filled = 0;
  for (const auto& [upper, rows] : steps) {
    filled += rows;
    left -= rows;
    if (filled >= depth && left >= depth) buckets.push_back({upper, std::exchange(filled, 0)});
  }
  if (buckets.empty()) return {};
  buckets.push_back({max, filled});

  std::vector<HistogramBucket> blurred = buckets;
  for (size_t i = 0; i + 1 < buckets.size(); ++i) {
    const Value& previous = i > 0 ? buckets[i - 1].upper : min;
    const Value& least = i > 0 ? blurred[i - 1].upper : min;
    Value bound = least;
    if (compare(previous, buckets[i].upper) < 0 &&
        compare(buckets[i].upper, buckets[i + 1].upper) < 0) {
      bound = is_textual(type) ? telling_prefix(previous, buckets[i].upper)
                               : number_nearby(previous, buckets[i].upper, buckets[i + 1].upper);
      if (bound == previous || compare(bound, least) < 0 || compare(bound, max) > 0) bound = least;
    }
    blurred[i].upper = std::move(bound);
  }
  return blurred;
}

// Returns the timeline from its first busy slot on, where a busy slot has at least kManyRows rows.
// Busy slots keep their counts. The remaining rows are spread evenly over all the other slots,
// including the empty ones.
std::vector<TimeSlot> coarse_timeline(std::span<const TimeSlot> timeline, DataType type) {
  const auto is_busy = [](const TimeSlot& slot) { return slot.rows >= kManyRows; };
  timeline = {std::ranges::find_if(timeline, is_busy), timeline.end()};
  if (std::ranges::all_of(timeline, is_busy)) return {timeline.begin(), timeline.end()};
  const Int128 length = Int128{timeline.back().slot} - timeline.front().slot + 1;
  if (length > Int128{4} * most_time_slots(type)) return {};

  auto busy = timeline | std::views::filter(is_busy) | std::ranges::to<std::vector>();
  const double each = (rows_of_all(timeline) - rows_of_all(busy)) /
                      (static_cast<double>(length) - static_cast<double>(busy.size()));
  std::vector<TimeSlot> result;
  for (int64_t i = 0; i < length; ++i) result.push_back({timeline.front().slot + i, each});
  for (const TimeSlot& slot : busy) result[slot.slot - timeline.front().slot] = slot;
  return result;
}

ColumnStatistics coarse_column(const ColumnStatistics& column, std::optional<double> rows) {
  ColumnStatistics result{.nulls = column.nulls,
                          .distinct = column.distinct,
                          .width = column.width,
                          .trend = column.trend};
  const std::optional<double> values =
      rows.transform([&](double all) { return all - column.nulls.value_or(0); });
  if (values && *values < kManyRows) return result;
  result.min = column.min;
  result.max = column.max;

  std::vector<HistogramBucket> steps = column.histogram;
  for (const FrequentValue& frequent : column.frequent_values) {
    if (frequent.rows >= kManyRows) {
      result.frequent_values.push_back(frequent);
    } else {
      steps.push_back({frequent.value, frequent.rows});
    }
  }
  if (!column.min || !column.max) return result;
  const bool lists_all = values && rows_of_all(column.frequent_values) > *values - 0.5;
  if (lists_all || !column.histogram.empty()) {
    std::ranges::stable_sort(
        steps, [](const Value& a, const Value& b) { return compare(a, b) < 0; },
        &HistogramBucket::upper);
    result.histogram = coarse_histogram(steps, *column.min, *column.max);
  }
  result.timeline = coarse_timeline(column.timeline, column.max->type());
  return result;
}

}  // namespace

// The fields are copied one by one, so that a field added later is left out until someone has
// checked that it reveals nothing.
TableStatistics coarsened(const TableStatistics& statistics) {
  TableStatistics result{.rows = statistics.rows,
                         .row_width = statistics.row_width,
                         .bytes = statistics.bytes,
                         .observed_at = statistics.observed_at,
                         .report = statistics.report,
                         .source = statistics.source,
                         .revision = statistics.revision};
  for (const ColumnStatistics& column : statistics.columns) {
    result.columns.push_back(coarse_column(column, statistics.rows));
  }
  for (const ColumnGroup& group : statistics.groups) {
    result.groups.push_back({group.columns, group.distinct});
  }
  return result;
}

}  // namespace sextant
