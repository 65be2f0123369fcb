#include "optimizer/estimate/value_distribution.h"

#include <cmath>
#include <ranges>

#include <numeric>
#include "optimizer/estimate/time_scale.h"

namespace sextant {
namespace {

Point place_of_frequent(const FrequentValue& frequent) { return Point::of(frequent.value); }
Point place_of_bucket(const HistogramBucket& bucket) { return Point::of(bucket.upper); }

template <typename Entries>
double sum_of_rows(const Entries& entries) {
  double sum = 0;
  for (const auto& entry : entries) sum += entry.rows;
  return sum;
}

}  // namespace

std::optional<ValueRange> bounds_of(const ColumnStatistics& statistics) {
  if (statistics.min && statistics.max) {
    return ValueRange::between(Point::of(*statistics.min), Point::of(*statistics.max));
  }
  ValueRange bounds{kHighestCut, kLowestCut};
  const auto include = [&](const Value& value) {
    const Point point = Point::of(value);
    bounds = {std::min(bounds.low, Cut{point, false}), std::max(bounds.high, Cut{point, true})};
  };
  const auto& frequent = statistics.frequent_values;
  if (!statistics.histogram.empty()) {
    include(statistics.min ? *statistics.min : statistics.histogram.front().upper);
    include(statistics.max ? *statistics.max : statistics.histogram.back().upper);
  } else if (frequent.empty() || statistics.distinct != static_cast<double>(frequent.size())) {
    return {};
  }
  if (!frequent.empty()) {
    include(frequent.front().value);
    include(frequent.back().value);
  }
  return bounds;
}

ValueDistribution::ValueDistribution(const ColumnStatistics& statistics, double rows,
                                     double distinct)
    : statistics_(statistics),
      rows_(rows),
      other_rows_(std::max(0.0, rows - sum_of_rows(statistics.frequent_values))),
      bounds_(bounds_of(statistics)) {
  const double others = distinct - static_cast<double>(statistics.frequent_values.size());
  rows_per_other_value_ = other_rows_ / std::max(others, 1.0);
}

const FrequentValue* ValueDistribution::find_frequent(Point point) const {
  const auto& values = statistics_.frequent_values;
  const auto found = std::ranges::lower_bound(values, point, {}, place_of_frequent);
  return found != values.end() && place_of_frequent(*found) == point ? &*found : nullptr;
}

double ValueDistribution::rows_at(Point point) const {
  if (const FrequentValue* frequent = find_frequent(point)) return frequent->rows;
  if (bounds_ && (point < bounds_->low.point || point > bounds_->high.point)) return 0;
  if (timeline_covers(point) && statistics_.max->type() == kDate) {
    return timeline_rows_after({point, false}) - timeline_rows_after({point, true});
  }
  return rows_per_other_value_;
}

// With no histogram, the values are spread evenly and the first of them is the minimum.
double ValueDistribution::other_rows_through(Point point) const {
  const auto& buckets = statistics_.histogram;
  const double counted = sum_of_rows(buckets);
  const Point least = bounds_->low.point;
  if (point < least) return 0;
  if (counted <= 0) {
    return std::lerp(rows_per_other_value_, other_rows_,
                     position_between(point, least, bounds_->high.point));
  }
  const auto bucket = std::ranges::upper_bound(buckets, point, {}, place_of_bucket);
  if (bucket == buckets.end()) return other_rows_;
  const Point start = bucket == buckets.begin() ? least : place_of_bucket(*std::prev(bucket));
  const double through = sum_of_rows(std::span(buckets.begin(), bucket)) +
                         (bucket->rows * position_between(point, start, place_of_bucket(*bucket)));
  return through * other_rows_ / counted;
}

// Whether to use the timeline at this point. It has to reach back that far, and to have more slots
// than the histogram has buckets.
bool ValueDistribution::timeline_covers(Point point) const {
  const auto& timeline = statistics_.timeline;
  if (other_rows_ == 0 || !statistics_.max || timeline.size() <= statistics_.histogram.size()) {
    return false;
  }
  const DataType type = statistics_.max->type();
  return point.number * unit_length(type) >=
         static_cast<double>(timeline.front().slot) * slot_length(type);
}

double ValueDistribution::timeline_rows_after(Cut cut) const {
  const DataType type = statistics_.max->type();
  const double slots_per_unit = unit_length(type) / slot_length(type);
  const double place = (cut.point.number + (cut.after ? 1 : 0)) * slots_per_unit;
  const double end = (bounds_->high.point.number + 1) * slots_per_unit;
  double rows = 0;
  for (const TimeSlot& slot : std::views::reverse(statistics_.timeline)) {
    const auto start = static_cast<double>(slot.slot);
    if (start + 1 <= place) break;
    rows += slot.rows * (1 - position_between({place}, {start}, {std::min(start + 1, end)}));
  }
  return rows;
}

double ValueDistribution::rows_before(Cut cut) const {
  if (cut <= bounds_->low) return 0;
  if (cut >= bounds_->high) return rows_;
  if (timeline_covers(cut.point)) return std::max(0.0, rows_ - timeline_rows_after(cut));

  if (statistics_.frequent_values.empty() && statistics_.histogram.empty() &&
      rows_per_other_value_ > 0) {
    // With only bounds and a distinct count, the values are taken to be evenly spaced. If the cut
    // falls between two of them, < and <= give the same rows, and plain interpolation will do.
    const double place = position_between(cut.point, bounds_->low.point, bounds_->high.point);
    const double steps = place * ((rows_ / rows_per_other_value_) - 1);
    if (std::abs(steps - std::round(steps)) > 1e-6) return place * rows_;
  }
  const auto& values = statistics_.frequent_values;
  const auto end = cut.after ? std::ranges::upper_bound(values, cut.point, {}, place_of_frequent)
                             : std::ranges::lower_bound(values, cut.point, {}, place_of_frequent);
  double others = other_rows_ > 0 ? other_rows_through(cut.point) : 0;
  if (!cut.after && find_frequent(cut.point) == nullptr) {
    others = std::max(0.0, others - rows_per_other_value_);
  }
  return std::min(rows_, others + sum_of_rows(std::span(values.begin(), end)));
}

double ValueDistribution::place_of_rank(double rank) const {
  constexpr int kHalvings = 16;
  double low = bounds_->low.point.number;
  double high = bounds_->high.point.number;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = std::midpoint(low, high);
    (rows_before(Cut::past(middle)) < rank ? low : high) = middle;
  }
  return high;
}

double ValueDistribution::rows_in(const ValueRange& range) const {
  if (range.empty()) return 0;
  if (range.is_point()) return rows_at(range.low.point);
  return std::max(0.0, rows_before(range.high) - rows_before(range.low));
}

}  // namespace sextant
