#include "statsstore/sketch/column_sketch.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/types/ordering.h"
#include "statsstore/sketch/size_limits.h"
#include "statsstore/sketch/value_lists.h"

namespace sextant {
namespace {

// NaN is left out of bounds and histograms.
template <typename T>
bool is_ordinary(const T& value) {
  if constexpr (std::is_floating_point_v<T>) return !std::isnan(value);
  return true;
}

// Returns the positions of the rows that are neither NULL nor NaN, in ascending order of value.
template <typename T>
std::vector<uint32_t> sorted_rows(const Vector& values) {
  std::vector<std::pair<T, uint32_t>> pairs;
  pairs.reserve(values.size());
  for_each_valid<T>(values, [&](size_t row, const T& value) {
    if (is_ordinary(value)) pairs.emplace_back(value, row);
  });
  std::ranges::sort(pairs, [](const auto& a, const auto& b) { return is_less(a.first, b.first); });
  return pairs | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace

template <typename T>
void ColumnSketch::measure(const Vector& values) {
  uint64_t count = 0;
  uint64_t bytes = 0;
  for_each_valid<T>(values, [&](size_t /*row*/, [[maybe_unused]] const T& value) {
    ++count;
    if constexpr (std::is_same_v<T, StringRef>) bytes += value.size();
  });
  values_ += count;
  text_bytes_ += bytes;
}

template <typename T>
void ColumnSketch::extend_bounds(const Vector& values) {
  const T* least = nullptr;
  const T* greatest = nullptr;
  for_each_valid<T>(values, [&](size_t /*row*/, const T& value) {
    if (!is_ordinary(value)) return;
    if (least == nullptr) least = greatest = &value;
    if (is_less(value, *least)) least = &value;
    if (is_less(*greatest, value)) greatest = &value;
  });
  if (least == nullptr) return;
  Value low = clipped(values.entries().value(least - values.values<T>()));
  Value high = clipped(values.entries().value(greatest - values.values<T>()));
  if (!min_ || compare(low, *min_) < 0) min_ = std::move(low);
  if (!max_ || compare(high, *max_) > 0) max_ = std::move(high);
}

template <typename T>
void ColumnSketch::extend_timeline(const Vector& values) {
  constexpr int64_t kPerSlot = std::is_same_v<T, int32_t> ? 1 : kMicrosPerHour;
  for_each_valid<T>(values, [&](size_t /*row*/, int64_t moment) {
    const int64_t slot = (moment / kPerSlot) - (moment % kPerSlot < 0 ? 1 : 0);
    if (slot >= first_slot_) ++slots_[slot];
  });
  if (slots_.size() <= 2 * most_time_slots(type_)) return;
  first_slot_ = timeline().front().slot;
  absl::erase_if(slots_, [&](const auto& slot) { return slot.first < first_slot_; });
}

void ColumnSketch::add(const Vector& values, std::span<const uint64_t> hashes, Picks picks) {
  rows_ += values.size();
  // While every value is counted, only a new one can move the bounds.
  const bool counts_all = counter_.is_exact();
  counter_.add(hashes, &values, picks);
  std::vector<uint32_t> scratch;
  visit_representation(type_.representation(), [&]<typename T>(std::type_identity<T>) {
    measure<T>(values);
    extend_bounds<T>(counts_all ? values.select(counter_.new_rows(), scratch) : values);
  });
  if (type_ == kDate) {
    extend_timeline<int32_t>(values);
  } else if (type_.is_point_in_time()) {
    extend_timeline<int64_t>(values);
  }
}

std::vector<TimeSlot> ColumnSketch::timeline() const {
  std::vector<TimeSlot> slots;
  slots.reserve(slots_.size());
  for (const auto& [slot, rows] : slots_) slots.push_back({slot, static_cast<double>(rows)});
  std::ranges::sort(slots, {}, &TimeSlot::slot);
  const size_t kept = std::min(slots.size(), most_time_slots(type_));
  return {slots.end() - static_cast<std::ptrdiff_t>(kept), slots.end()};
}

// Builds the histogram from the counter while its counts are exact, and otherwise from the sample.
std::vector<HistogramBucket> ColumnSketch::histogram(const ColumnStatistics& summary,
                                                     const Vector& sample) const {
  auto other_rows = static_cast<double>(values_);
  absl::flat_hash_set<uint64_t> frequent;
  for (const FrequentValue& each : summary.frequent_values) {
    frequent.insert(sketch_hash(each.value));
    other_rows -= each.rows;
  }
  if (other_rows <= 0 || !max_) return {};

  const bool exact = counter_.is_exact();
  const Vector values = exact ? counter_.values() : sample;
  std::vector<uint64_t> hashes(values.size());
  sketch_hashes(values, hashes);
  const std::vector<uint32_t> sorted = visit_representation(
      type_.representation(),
      [&]<typename T>(std::type_identity<T>) { return sorted_rows<T>(values); });
  std::vector<uint32_t> steps;
  std::vector<double> rows;
  double total = 0;
  for (const uint32_t row : sorted) {
    if (frequent.contains(hashes[row])) continue;
    if (steps.empty() || hashes[steps.back()] != hashes[row]) {
      steps.push_back(row);
      rows.push_back(0);
    }
    const double weight = exact ? static_cast<double>(counter_.entries()[row].rows) : 1;
    rows.back() += weight;
    total += weight;
  }
  for (double& each : rows) each *= other_rows / total;
  return make_histogram(rows, [&](size_t i) {
    return i + 1 == steps.size() && !exact ? *max_ : values.value(steps[i]);
  });
}

ColumnStatistics ColumnSketch::summary(const Vector& sample) const {
  const auto values = static_cast<double>(values_);
  ColumnStatistics result{.nulls = static_cast<double>(rows_ - values_), .min = min_, .max = max_};
  if (type_.representation() == Representation::String && values_ > 0) {
    result.width = static_cast<double>(text_bytes_) / values;
  }
  result.sketch = counter_.sketch();
  const bool unique =
      std::ranges::all_of(result.sketch->rows, [](uint64_t rows) { return rows == 1; });
  result.distinct = std::min(result.sketch->distinct(), values);
  if (unique && result.distinct > 0.9 * values) result.distinct = values;
  trim(*result.sketch);

  const double threshold = std::max(counter_.noise(), frequent_threshold(values, *result.distinct));
  double listed = 0;
  for (size_t i = 0; i < counter_.entries().size(); ++i) {
    const auto rows = static_cast<double>(counter_.entries()[i].rows);
    if (rows < threshold) continue;
    result.frequent_values.push_back({counter_.values().value(i), rows});
    listed += rows;
  }
  if (listed > values) {  // counts scaled up from picked rows can overshoot
    for (FrequentValue& frequent : result.frequent_values) frequent.rows *= values / listed;
  }
  keep_most_frequent(result.frequent_values, 0);
  result.histogram = histogram(result, sample);
  result.timeline = timeline();
  return result;
}

}  // namespace sextant
