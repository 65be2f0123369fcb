#include "statsstore/sketch/merge.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/estimate/time_scale.h"
#include "optimizer/estimate/value_distribution.h"
#include "statsstore/sketch/coarse.h"
#include "statsstore/sketch/row_sampler.h"
#include "statsstore/sketch/size_limits.h"
#include "statsstore/sketch/value_lists.h"

namespace sextant {
namespace {

struct ByValue {
  bool operator()(const Value& a, const Value& b) const { return compare(a, b) < 0; }
};

// One of the two columns that are merged.
struct MergeSide {
  MergeSide(const ColumnStatistics& statistics, double all_rows)
      : column(statistics),
        rows(all_rows),
        values(all_rows - statistics.nulls.value_or(0)),
        distribution(statistics, values, statistics.distinct.value_or(values)) {}

  bool counts_exactly(const Value& value) const {
    return column.sketch && sketch_hash(value) <= column.sketch->limit;
  }

  // Estimates the rows of a value that is not among this side's frequent values.
  double unlisted_rows(const Value& value) const {
    if (!counts_exactly(value)) return distribution.rows_at(Point::of(value));
    const uint64_t hash = sketch_hash(value);
    const auto found = std::ranges::lower_bound(column.sketch->hashes, hash);
    if (found == column.sketch->hashes.end() || *found != hash) return 0;
    return static_cast<double>(column.sketch->rows[found - column.sketch->hashes.begin()]);
  }

  const ColumnStatistics& column;
  double rows;
  double values;  // rows that are not NULL
  ValueDistribution distribution;
};

std::optional<double> weighted_mean(std::optional<double> a, double a_weight,
                                    std::optional<double> b, double b_weight) {
  if (!a || !b || a_weight + b_weight <= 0) return a ? a : b;
  return ((*a * a_weight) + (*b * b_weight)) / (a_weight + b_weight);
}

// Adds two counts that are proportional to the rows, such as NULLs or bytes. If one is unknown, the
// other is scaled up to the rows of both sides.
std::optional<double> sum_or_extend(std::optional<double> a, double a_rows, std::optional<double> b,
                                    double b_rows) {
  if (a && b) return *a + *b;
  if (!a && !b) return {};
  return (a ? *a / a_rows : *b / b_rows) * (a_rows + b_rows);
}

struct MergedSketch {
  DistinctSketch sketch;
  double distinct = 0;
};

// Merges two distinct sketches, and estimates the distinct values of the union. The two sides' own
// distinct counts, whose sum is `distinct_sum`, are more precise than the sketches. So the sketches
// are used to measure the overlap, and the sum is reduced by that.
MergedSketch merge_sketches(const DistinctSketch& a, const DistinctSketch& b, double distinct_sum) {
  DistinctSketch sketch{.limit = std::min(a.limit, b.limit)};
  double apart = 0;
  for (size_t i = 0, j = 0; i < a.hashes.size() || j < b.hashes.size();) {
    const bool from_a = j == b.hashes.size() || (i < a.hashes.size() && a.hashes[i] <= b.hashes[j]);
    const uint64_t hash = from_a ? a.hashes[i] : b.hashes[j];
    if (hash > sketch.limit) break;
    const uint64_t rows = from_a ? a.rows[i++] : b.rows[j++];
    ++apart;
    if (sketch.hashes.empty() || sketch.hashes.back() != hash) {
      sketch.hashes.push_back(hash);
      sketch.rows.push_back(0);
    }
    sketch.rows.back() += rows;
  }
  double distinct = sketch.distinct();
  if (!sketch.complete() && apart > 0) {
    const double corrected = distinct_sum * static_cast<double>(sketch.hashes.size()) / apart;
    distinct = std::clamp(corrected, 0.9 * distinct, 1.1 * distinct);
  }
  trim(sketch);
  return {std::move(sketch), distinct};
}

// Estimates the distinct values of the union without sketches. Where the two ranges overlap, the
// values of the side with fewer are assumed to occur on the other side too. If both sides are
// unique, they are assumed to share no value.
double guess_distinct(const MergeSide& a, const MergeSide& b) {
  const MergeSide& few = a.column.distinct < b.column.distinct ? a : b;
  const MergeSide& many = &few == &a ? b : a;
  const auto is_unique = [](const MergeSide& side) {
    return side.column.distinct >= 0.95 * side.values;
  };
  double shared = is_unique(few) && is_unique(many) ? 0 : 1;
  if (few.distribution.bounds() && many.distribution.bounds()) {
    shared *= few.distribution.rows_in(*many.distribution.bounds()) / few.values;
  }
  return *many.column.distinct + (*few.column.distinct * (1 - shared));
}

// Whether an estimate would lift a value's count from below kManyRows to at least that. coarsened()
// would then reveal a value that only a few rows may have: see coarse.h.
bool is_inflated(double counted, double guessed) {
  return counted < kManyRows && guessed >= kManyRows;
}

// A value whose count would be inflated is listed with 0 rows, so that keep_most_frequent() drops
// it.
std::vector<FrequentValue> merge_frequent(const MergeSide& a, const MergeSide& b) {
  std::vector<FrequentValue> merged;
  const auto lists = [](const MergeSide& side, const Value& value) {
    return std::ranges::binary_search(side.column.frequent_values, value, ByValue{},
                                      &FrequentValue::value);
  };
  const auto with_unlisted = [](const MergeSide& side, const Value& value, double rows) {
    const double sum = rows + side.unlisted_rows(value);
    return is_inflated(rows, sum) && !side.counts_exactly(value) ? 0 : sum;
  };
  for (const auto& [value, rows] : a.column.frequent_values) {
    const auto& listed = b.column.frequent_values;
    const double sum =
        lists(b, value)
            ? rows + std::ranges::lower_bound(listed, value, ByValue{}, &FrequentValue::value)->rows
            : with_unlisted(b, value, rows);
    merged.push_back({value, sum});
  }
  for (const auto& [value, rows] : b.column.frequent_values) {
    if (!lists(a, value)) merged.push_back({value, with_unlisted(a, value, rows)});
  }
  return merged;
}

// `unlisted` holds the values that were frequent on one side but are not in the merged column.
// Their rows go into the histogram.
std::vector<HistogramBucket> merge_histograms(const MergeSide& a, const MergeSide& b,
                                              std::span<const FrequentValue> unlisted,
                                              double rows) {
  std::map<Value, double, ByValue> steps;
  for (const MergeSide* side : {&a, &b}) {
    if (!side->column.min || !side->column.max) return {};
    if (side->distribution.other_rows() <= 0) continue;
    steps.try_emplace(*side->column.min);
    steps.try_emplace(*side->column.max);
    for (const HistogramBucket& bucket : side->column.histogram) steps.try_emplace(bucket.upper);
  }
  for (const FrequentValue& each : unlisted) {
    for (const MergeSide* side : {&a, &b}) {
      const auto& listed = side->column.frequent_values;
      const auto found =
          std::ranges::lower_bound(listed, each.value, ByValue{}, &FrequentValue::value);
      if (found != listed.end() && compare(found->value, each.value) == 0)
        steps[each.value] += found->rows;
    }
  }
  std::vector<const Value*> values;
  std::vector<double> counts;
  double before = 0;
  double total = 0;
  for (const auto& [value, own_rows] : steps) {
    const Point point = Point::of(value);
    const double through =
        a.distribution.other_rows_through(point) + b.distribution.other_rows_through(point);
    values.push_back(&value);
    counts.push_back(own_rows + std::max(0.0, through - std::exchange(before, through)));
    total += counts.back();
  }
  if (total <= 0) return {};
  for (double& count : counts) count *= rows / total;
  return make_histogram(counts, [&](size_t i) { return *values[i]; });
}

// Adds the side's rows to `slots`. Returns the first slot from which the side's counts are
// complete, or INT64_MIN if they cover all its rows.
int64_t add_slots(const MergeSide& side, std::map<int64_t, double>& slots) {
  const DataType type = side.column.max->type();
  const double units = slot_length(type) / unit_length(type);
  const auto slot_of = [&](const Value& value) {
    return std::llround(std::floor(value.to_double() / units));
  };
  const int64_t least = slot_of(*side.column.min);
  int64_t first = 0;
  if (side.column.timeline.empty()) {
    const int64_t last = slot_of(*side.column.max);
    first = std::max<int64_t>(least, last - static_cast<int64_t>(most_time_slots(type)));
    for (int64_t slot = first; slot <= last; ++slot) {
      const double start = static_cast<double>(slot) * units;
      const double rows =
          side.distribution.rows_in({Cut::past(start - 1), Cut::past(start + units - 1)});
      if (rows > 0) slots[slot] += rows;
    }
  } else {
    first = side.column.timeline.front().slot;
    for (const TimeSlot& slot : side.column.timeline) slots[slot.slot] += slot.rows;
  }
  return first > least ? first : INT64_MIN;
}

std::vector<TimeSlot> merge_timelines(const MergeSide& a, const MergeSide& b) {
  if (!a.column.min || !a.column.max || !b.column.min || !b.column.max) return {};
  const DataType type = a.column.max->type();
  if (!type.is_point_in_time()) return {};
  std::map<int64_t, double> slots;
  const int64_t first_of_a = add_slots(a, slots);
  const int64_t first = std::max(first_of_a, add_slots(b, slots));
  std::vector<TimeSlot> timeline;
  for (const auto [slot, rows] :
       slots | std::views::reverse | std::views::take(most_time_slots(type))) {
    if (slot >= first) timeline.push_back({slot, rows});
  }
  std::ranges::reverse(timeline);
  return timeline;
}

bool describes_values(const MergeSide& side) {
  return side.values > 0 &&
         (side.column.distinct || side.column.min || side.column.max ||
          !side.column.frequent_values.empty() || !side.column.histogram.empty());
}

// Scales one side's statistics to describe `values` non-NULL rows.
ColumnStatistics stretched(const MergeSide& side, double values) {
  ColumnStatistics result = side.column;
  const double scale = side.values > 0 ? values / side.values : 1;
  std::erase_if(result.frequent_values, [&](const FrequentValue& frequent) {
    return is_inflated(frequent.rows, frequent.rows * scale);
  });
  for (FrequentValue& frequent : result.frequent_values) frequent.rows *= scale;
  for (HistogramBucket& bucket : result.histogram) bucket.rows *= scale;
  for (TimeSlot& slot : result.timeline) slot.rows *= scale;
  if (result.distinct > 0.1 * side.values) *result.distinct *= scale;
  if (side.values <= 0 && values > 0) result = {};
  return result;
}

ColumnStatistics merge_values(const MergeSide& a, const MergeSide& b, double values) {
  ColumnStatistics result;
  const auto extreme = [](const std::optional<Value>& x, const std::optional<Value>& y,
                          bool least) {
    return x && y ? (ByValue{}(*x, *y) == least ? x : y) : std::nullopt;
  };
  result.min = extreme(a.column.min, b.column.min, true);
  result.max = extreme(a.column.max, b.column.max, false);
  if (a.column.sketch && b.column.sketch) {
    auto [sketch, distinct] =
        merge_sketches(*a.column.sketch, *b.column.sketch,
                       a.column.distinct.value_or(0) + b.column.distinct.value_or(0));
    result.sketch = std::move(sketch);
    result.distinct = distinct;
  } else if (a.column.distinct && b.column.distinct) {
    result.distinct = guess_distinct(a, b);
  } else {
    result.distinct = stretched(a.column.distinct ? a : b, values).distinct;
  }

  result.frequent_values = merge_frequent(a, b);
  const bool lists_all = a.distribution.other_rows() + b.distribution.other_rows() < 0.5;
  if (lists_all) result.distinct = static_cast<double>(result.frequent_values.size());
  if (result.distinct) result.distinct = std::min(*result.distinct, values);
  const double threshold = result.distinct ? frequent_threshold(values, *result.distinct) : 1;
  const std::vector<FrequentValue> unlisted = keep_most_frequent(result.frequent_values, threshold);
  double listed = 0;
  for (const FrequentValue& frequent : result.frequent_values) listed += frequent.rows;
  if (listed > values) {
    for (FrequentValue& frequent : result.frequent_values) frequent.rows *= values / listed;
  } else if (values - listed >= 0.5) {
    result.histogram = merge_histograms(a, b, unlisted, values - listed);
  }
  result.timeline = merge_timelines(a, b);
  return result;
}

ColumnStatistics merge_columns(const MergeSide& a, const MergeSide& b) {
  std::optional<double> nulls = sum_or_extend(a.column.nulls, a.rows, b.column.nulls, b.rows);
  const bool both = describes_values(a) && describes_values(b);
  // If a side describes its values but has no NULL count, it is taken to have no NULLs.
  if (both && nulls) nulls = a.rows + b.rows - a.values - b.values;
  const double values = std::max(0.0, a.rows + b.rows - nulls.value_or(0));
  ColumnStatistics result;
  if (both) {
    result = merge_values(a, b, values);
  } else {
    result = stretched(describes_values(b) ? b : a, values);
  }
  result.nulls = nulls;
  result.width = weighted_mean(a.column.width, a.values, b.column.width, b.values);
  result.trend = b.column.trend != Trend::Unknown ? b.column.trend : a.column.trend;
  return result;
}

std::vector<ColumnGroup> merge_groups(const TableStatistics& a, const TableStatistics& b) {
  std::vector<ColumnGroup> groups = a.groups;
  for (const ColumnGroup& added : b.groups) {
    const auto group = std::ranges::find(groups, added.columns, &ColumnGroup::columns);
    if (group == groups.end()) {
      groups.push_back(added);
    } else if (group->sketch && added.sketch) {
      auto [sketch, distinct] =
          merge_sketches(*group->sketch, *added.sketch, group->distinct + added.distinct);
      *group = {added.columns, std::clamp(distinct, 1.0, std::max(1.0, *a.rows + *b.rows)),
                std::move(sketch)};
    } else {
      *group = {added.columns, std::max(group->distinct, added.distinct)};
    }
  }
  return groups;
}

}  // namespace

TableStatistics merge(const TableStatistics& a, const TableStatistics& b) {
  const double a_rows = a.rows.value_or(0);
  const double b_rows = b.rows.value_or(0);
  TableStatistics result;
  if (a_rows == 0 || b_rows == 0) {
    result = a_rows == 0 ? b : a;
  } else {
    result.rows = a_rows + b_rows;
    result.row_width = weighted_mean(a.row_width, a_rows, b.row_width, b_rows);
    result.bytes = sum_or_extend(a.bytes, a_rows, b.bytes, b_rows);
    for (size_t i = 0; i < a.columns.size(); ++i) {
      result.columns.push_back(merge_columns({a.columns[i], a_rows}, {b.columns[i], b_rows}));
    }
    result.groups = merge_groups(a, b);
    if (a.sample && b.sample) {
      result.sample = merge_samples(*a.sample, a_rows, *b.sample, b_rows);
    } else {
      result.sample = a_rows >= b_rows ? a.sample : b.sample;
    }
  }
  result.observed_at = std::max(a.observed_at, b.observed_at);
  result.source = b.source;
  result.report.reset();
  return result;
}

TableStatistics extrapolate(const TableStatistics& seen, double rows) {
  TableStatistics result = merge(
      {.rows = rows - *seen.rows, .columns = std::vector<ColumnStatistics>(seen.columns.size())},
      seen);
  for (ColumnStatistics& column : result.columns) {
    const double values = rows - column.nulls.value_or(0);
    if (column.distinct) column.distinct = std::min(*column.distinct, values);
    column.sketch.reset();
    // Rows are usually stored in order of time or id. So for a time column or a mostly distinct
    // one, the values seen say nothing about the range of the rest.
    if (column.distinct > 0.5 * values || !column.timeline.empty()) {
      column = {column.nulls, column.distinct, column.width};
    }
  }
  result.groups.clear();
  return result;
}

}  // namespace sextant
