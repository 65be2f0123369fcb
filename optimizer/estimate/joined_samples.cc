#include "optimizer/estimate/joined_samples.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/estimate/sampling.h"
#include "optimizer/estimate/table_estimate.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

constexpr size_t kMostPairs = 4096;

// The join of two samples. `child_rows` lists, in ascending order, the child's sampled rows whose
// parents are sampled too, and `parent_rows` has the parent of each.
struct SamplePairs {
  std::weak_ptr<const RowSample> parent;
  std::weak_ptr<const RowSample> child;
  std::vector<uint32_t> child_rows;
  std::vector<uint32_t> parent_rows;
};

std::vector<uint64_t> sampled_hashes(const Vector& values) {
  std::vector<uint64_t> hashes(values.size());
  sketch_hashes(values, hashes);
  return hashes;
}

// Joining two samples takes as long as planning a query, and they seldom change. So each thread
// remembers the last few joins.
const SamplePairs& pairs_of(const ColumnEstimate& key, const ColumnEstimate& reference) {
  constexpr size_t kMostRemembered = 256;
  thread_local absl::flat_hash_map<std::pair<const VectorBuffer*, const VectorBuffer*>, SamplePairs>
      known;
  if (known.size() > kMostRemembered) known.clear();
  const std::shared_ptr<const RowSample>& parent = key.table->statistics->sample;
  const std::shared_ptr<const RowSample>& child = reference.table->statistics->sample;
  SamplePairs& pairs = known[{&parent->columns[key.ordinal], &child->columns[reference.ordinal]}];
  if (!pairs.parent.expired() && !pairs.child.expired()) return pairs;

  pairs = {parent, child};
  const Vector keys = parent->columns[key.ordinal].vector();
  absl::flat_hash_map<uint64_t, uint32_t> row_of_key(keys.size());
  for (uint32_t row = 0; const uint64_t hash : sampled_hashes(keys)) {
    if (!keys.is_null(row)) row_of_key.emplace(hash, row);
    ++row;
  }
  const Vector references = child->columns[reference.ordinal].vector();
  const std::vector<uint64_t> hashes = sampled_hashes(references);
  for (uint32_t row = 0; row < hashes.size() && pairs.child_rows.size() < kMostPairs; ++row) {
    const auto found = references.is_null(row) ? row_of_key.end() : row_of_key.find(hashes[row]);
    if (found == row_of_key.end()) continue;
    pairs.child_rows.push_back(row);
    pairs.parent_rows.push_back(found->second);
  }
  return pairs;
}

// The relation's filters that its sample can evaluate. Empty if they drop few rows, or if one
// restricts the key: the other side gets that filter too, so the two would only seem correlated.
ExprVector filters_beside(const Estimate& relation, const ColumnEstimate& key) {
  ExprVector filters;
  const TableEstimate* table = relation.table;
  if (table == nullptr || table != key.table || table->sample() == nullptr ||
      !table->sample()->has(key.ordinal) || key.range != nullptr ||
      relation.rows > 0.9 * table->rows) {
    return filters;
  }
  for (const Expr* filter : relation.filters) {
    if (can_try(filter, *table)) filters.push_back(filter);
  }
  return filters;
}

// How many joined pairs pass the parent's filter, the child's filter, and both.
struct PassingPairs {
  double parent = 0;
  double child = 0;
  double both = 0;
};

}  // namespace

double filter_correlation(const Estimate& parent, const ColumnEstimate& key, const Estimate& child,
                          const ColumnEstimate& reference, double assumed_lift,
                          Estimator& estimator) {
  constexpr double kTellingPairs = 8;
  const ExprVector parent_filters = filters_beside(parent, key);
  const ExprVector child_filters =
      parent_filters.empty() ? ExprVector() : filters_beside(child, reference);
  if (child_filters.empty()) return 1;
  const double parent_selectivity = parent.rows / parent.table->rows;
  const double child_selectivity = child.rows / child.table->rows;
  const double expected_pairs =
      static_cast<double>(parent.table->sample()->size * child.table->sample()->size) /
      parent.table->observed_rows;
  if (expected_pairs * std::min(parent_selectivity, child_selectivity) < kTellingPairs) return 1;
  const SamplePairs& pairs = pairs_of(key, reference);
  const double wanted =
      std::max(256.0, 3 * kTellingPairs / (parent_selectivity * child_selectivity));
  const auto count =
      static_cast<size_t>(std::min(wanted, static_cast<double>(pairs.child_rows.size())));
  if (count == 0 || !estimator.try_spend(2 * count)) return 1;

  const int64_t now = estimator.context().settings.now;
  const PassingPairs passing = speculate([&] {
    std::vector<uint8_t> marks(parent.table->sample()->size);
    for (const uint32_t row : std::span(pairs.parent_rows).first(count)) marks[row] = 1;
    std::vector<uint32_t> parents;
    for (auto mark = marks.begin(); (mark = std::find(mark, marks.end(), 1)) != marks.end();
         *mark++ = 0)
      parents.push_back(mark - marks.begin());
    for (const uint32_t row :
         select_sampled_rows(parent_filters, *parent.table, Selection(parents), now))
      marks[row] = 1;
    const std::vector<uint32_t> children = select_sampled_rows(
        child_filters, *child.table, Selection(pairs.child_rows.data(), count), now);
    PassingPairs counted{.child = static_cast<double>(children.size())};
    for (size_t i = 0, next = 0; i < count; ++i) {
      counted.parent += marks[pairs.parent_rows[i]];
      if (next == children.size() || children[next] != pairs.child_rows[i]) continue;
      counted.both += marks[pairs.parent_rows[i]];
      ++next;
    }
    return counted;
  });
  const double expected = passing.parent * passing.child / static_cast<double>(count);
  const bool is_clear =
      expected > 0 && std::abs(passing.both - expected) > (3 * std::sqrt(expected)) + 2;
  if (!is_clear) return 1;
  const double both = std::max(passing.both, 0.5);
  const double assumed_selectivity = parent_selectivity * assumed_lift;
  if (assumed_lift != 1 && parent_filters.size() == parent.filters.size())
    return both / passing.child / assumed_selectivity;
  // A child has at most one parent, so the corrected selectivity of the parent's filter cannot
  // exceed 1.
  return std::min(both / expected, 1 / assumed_selectivity);
}

}  // namespace sextant
