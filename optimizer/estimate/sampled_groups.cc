#include "optimizer/estimate/sampled_groups.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

#include "optimizer/catalog/sketch_hash.h"
#include "optimizer/estimate/normal_approximation.h"
#include "optimizer/estimate/sampled_exprs.h"
#include "optimizer/estimate/sampling.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/ir/planning_meter.h"

namespace sextant {
namespace {

// Up to this many groups, a better estimate would hardly change any cost, so no sample is read.
constexpr double kFewGroups = 12;

// The grouping keys that are columns of one table, or are computed from them.
struct TableKeys {
  const TableEstimate* table = nullptr;
  absl::InlinedVector<const ColumnEstimate*, 4> keys;
  ExprVector exprs;
  std::vector<ColumnEstimate> inputs;  // the columns that `exprs` read
  bool is_computed = false;
};

// The number of groups among some sampled rows, and how many of them occur just once or twice.
struct Sightings {
  double rows = 0;
  double groups = 0;
  double once = 0;
  double twice = 0;

  // Chao's estimate: many groups that were seen once mean many that were not seen at all.
  double least_groups() const { return groups + (once * (once - 1) / (2 * (twice + 1))); }
  // The Good-Turing estimate: an unsampled row starts a new group with the probability that a
  // sampled row is alone in its group.
  double most_groups(double all_rows) const {
    return groups + (std::max(0.0, all_rows - rows) * once / rows);
  }
};

Sightings sight_groups(std::span<const Vector> keys, size_t rows) {
  std::vector<uint64_t> combined(rows);
  std::vector<uint64_t> hashes(rows);
  for (const Vector& key : keys) {
    sketch_hashes(key, hashes);
    for (size_t row = 0; row < rows; ++row)
      combined[row] = (combined[row] * 31) + (key.is_null(row) ? 0 : hashes[row]);
  }
  absl::flat_hash_map<uint64_t, uint32_t> counts(rows);
  for (const uint64_t hash : combined) ++counts[hash];
  Sightings seen{static_cast<double>(rows), static_cast<double>(counts.size())};
  for (const auto& [hash, count] : counts) {
    seen.once += count == 1 ? 1 : 0;
    seen.twice += count == 2 ? 1 : 0;
  }
  return seen;
}

// Groups a growing prefix of the sample, until every group has repeated or it is clear that the
// groups will not repeat.
std::optional<Sightings> sample_groups(const TableKeys& keys, const Estimate* filtered,
                                       PlanContext& context) {
  constexpr double kFirstRows = 128;
  constexpr double kMostRowsSeen = 2048;
  const auto columns = SampledColumns::of(keys.exprs, Scope(keys.inputs), context);
  if (!columns) return {};
  const double selectivity = filtered != nullptr ? filtered->rows / keys.table->rows : 1;
  if (selectivity * static_cast<double>(columns->size()) < 16) return {};
  const int64_t now = context.settings.now;
  return speculate([&]() -> std::optional<Sightings> {
    Evaluator evaluator(keys.exprs, columns->layout(), now);
    for (double wanted = kFirstRows;; wanted *= 4) {
      const Batch batch = columns->batch(static_cast<size_t>(wanted / selectivity));
      std::vector<uint32_t> passing;
      if (filtered != nullptr)
        passing =
            select_sampled_rows(filtered->filters, *keys.table, Selection::all(batch.size), now);
      if (filtered != nullptr && passing.size() < 8) return {};
      const Selection rows = filtered != nullptr ? Selection(passing) : Selection::all(batch.size);
      const Sightings seen = sight_groups(evaluator.evaluate(batch, rows), rows.size());
      const bool is_hopeless = seen.twice + 1 < seen.rows / 64 && seen.once > 0.9 * seen.rows;
      const bool is_settled = seen.once == 0 && (keys.is_computed || wanted > kFirstRows);
      if (is_hopeless || is_settled || wanted >= kMostRowsSeen || batch.size == columns->size())
        return seen;
    }
  });
}

void add_key(const ColumnEstimate& key, std::vector<TableKeys>& tables,
             absl::InlinedVector<const ColumnEstimate*, 8>& others, ExprFactory& exprs) {
  const Definition* definition = key.table == nullptr ? key.definition : nullptr;
  const bool is_computed = definition != nullptr && definition->aggregate == AggregateTrait::None;
  const std::span<const ColumnEstimate> inputs =
      is_computed ? definition->inputs : std::span(&key, 1);
  const TableEstimate* table = inputs.empty() ? nullptr : inputs.front().table;
  if (table == nullptr || (is_computed && key.range != nullptr && key.distinct <= 1)) {
    others.push_back(&key);
    return;
  }
  auto found = std::ranges::find(tables, table, &TableKeys::table);
  if (found == tables.end()) found = tables.insert(found, {table});
  found->keys.push_back(&key);
  found->exprs.push_back(is_computed ? definition->expr : exprs.column(key.column));
  found->inputs.insert(found->inputs.end(), inputs.begin(), inputs.end());
  found->is_computed |= is_computed;
}

std::optional<double> groups_by_sample(TableKeys& keys, const Estimate& input,
                                       PlanContext& context) {
  const double summarised = count_groups(keys.keys, input.rows);
  const auto can_apply = [&](const Expr* filter) { return can_try(filter, *keys.table); };
  const bool applies_filters = input.table == keys.table && !input.filters.empty() &&
                               std::ranges::all_of(input.filters, can_apply);
  // The sample lacks the new values that are predicted for an advancing column.
  const auto advances = [&](const ColumnEstimate& column) {
    return !keys.is_computed && keys.table->forecast(column.ordinal) != nullptr;
  };
  if (summarised <= kFewGroups || (!keys.is_computed && !applies_filters) ||
      std::ranges::any_of(keys.inputs, advances))
    return {};
  std::ranges::sort(keys.inputs, {}, &ColumnEstimate::column);
  const auto [first, last] = std::ranges::unique(keys.inputs, {}, &ColumnEstimate::column);
  keys.inputs.erase(first, last);
  const std::optional<Sightings> seen =
      sample_groups(keys, applies_filters ? &input : nullptr, context);
  if (!seen) return {};

  const double most =
      std::min(seen->most_groups(applies_filters ? input.rows : keys.table->rows), input.rows);
  const double least = std::min(seen->least_groups(), most);
  const bool repeats = seen->once < seen->rows / 2;
  if (!keys.is_computed)
    return repeats && seen->once < 2 * seen->twice + 2 ? least : std::min(summarised, most);
  absl::InlinedVector<const ColumnEstimate*, 8> inputs;
  for (const ColumnEstimate& column : keys.inputs) inputs.push_back(&column);
  const bool is_narrowed = !applies_filters && std::ranges::any_of(inputs, &ColumnEstimate::range);
  const double of_inputs = is_narrowed ? summarised : count_groups(inputs, input.rows);
  return std::min(seen->twice == 0 && !repeats ? most : least, of_inputs);
}

// The number of groups for a key that is itself a count, as in SELECT n FROM (SELECT count(*) AS n
// ... GROUP BY k) GROUP BY n. There is a group for each different row count in the sketch of k.
std::optional<double> sizes_of_groups(const ColumnEstimate& key) {
  const Definition* definition = key.definition;
  if (definition == nullptr || definition->aggregate != AggregateTrait::Count ||
      definition->group_sizes == nullptr)
    return {};
  const std::vector<uint64_t>& sizes = definition->group_sizes->rows;
  const auto sum = static_cast<double>(std::ranges::fold_left(sizes, uint64_t{0}, std::plus()));
  const bool is_whole =
      std::abs((definition->group_rows * static_cast<double>(sizes.size()) / sum) - 1) < 0.1;
  if (!is_whole) return {};
  return static_cast<double>(absl::flat_hash_set<uint64_t>(sizes.begin(), sizes.end()).size());
}

}  // namespace

double count_groups_with_samples(std::span<const ColumnEstimate* const> keys, const Estimate& input,
                                 PlanContext& context) {
  const double summarised = count_groups(keys, input.rows);
  const bool is_filtered = input.table != nullptr && !input.filters.empty();
  if (summarised <= kFewGroups ||
      (!is_filtered && std::ranges::none_of(keys, &ColumnEstimate::definition)))
    return summarised;
  if (const auto sizes = keys.size() == 1 ? sizes_of_groups(*keys[0]) : std::nullopt)
    return std::min(*sizes, input.rows);

  std::vector<TableKeys> tables;
  absl::InlinedVector<const ColumnEstimate*, 8> counted;
  for (const ColumnEstimate* key : keys) add_key(*key, tables, counted, context.builder.exprs());
  // If a table's sample has counted the combinations of its keys, those keys are replaced by one
  // column with that many values.
  std::vector<ColumnEstimate> combined;
  combined.reserve(tables.size());
  for (TableKeys& table : tables) {
    if (const std::optional<double> groups = groups_by_sample(table, input, context)) {
      counted.push_back(&combined.emplace_back(table.keys.front()->column, std::max(*groups, 1.0)));
    } else {
      counted.insert(counted.end(), table.keys.begin(), table.keys.end());
    }
  }
  return combined.empty() ? summarised : count_groups(counted, input.rows);
}

}  // namespace sextant
