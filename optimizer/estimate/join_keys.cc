#include "optimizer/estimate/join_keys.h"

#include <absl/container/inlined_vector.h>

#include <cmath>

#include "optimizer/estimate/selectivity.h"
#include "optimizer/estimate/table_estimate.h"

namespace sextant {
namespace {

// Bounds go stale, so ranges that seem disjoint are still taken to overlap by this fraction.
constexpr double kLeastOverlap = 1e-3;

// One side of a key of several columns.
struct CompositeKey {
  double values = 1;      // distinct combinations, before any filter on other columns
  bool declared = false;  // `values` is known, not just bounded
};

CompositeKey composite_key(std::span<const KeyPair> keys, ColumnEstimate KeyPair::* side) {
  const TableEstimate* table = (keys[0].*side).table;
  absl::InlinedVector<Ordinal, 4> ordinals;
  double product = 1;
  double kept = 1;  // the selectivity of filters on the key's own columns
  for (const KeyPair& key : keys) {
    const ColumnEstimate& column = key.*side;
    product = std::min(kMostRows, product * column.domain);
    if (column.table != table) table = nullptr;
    if (table == nullptr) continue;
    ordinals.push_back(column.ordinal);
    if (column.range == nullptr) continue;
    kept *= std::min(1.0, column.domain / table->observed_distinct(column.ordinal).value_or(1));
  }
  if (table == nullptr) return {product};

  const auto is_joined = [&](Ordinal ordinal) { return std::ranges::contains(ordinals, ordinal); };
  const double rows = std::clamp(table->rows * kept, 1.0, product);
  for (const UniqueKey& key : table->source.table->keys) {
    if (std::ranges::all_of(key.columns, is_joined)) return {rows, true};
  }
  if (table->statistics != nullptr) {
    for (const ColumnGroup& group : table->statistics->groups) {
      if (group.columns.size() == keys.size() && std::ranges::all_of(group.columns, is_joined)) {
        return {std::clamp(group.distinct * kept, 1.0, product), true};
      }
    }
  }
  return {rows};
}

bool reads_only(const Expr* expr, const Estimate& relation, bool inside) {
  return !expr->columns.empty() && std::ranges::all_of(expr->columns, [&](ColumnId id) {
    return (relation.find(id) != nullptr) == inside;
  });
}

// Whether the condition excludes a row's match with itself in a self-join, as
// a.supplier <> b.supplier does.
bool excludes_own_row(const Expr* condition, const Scope& scope) {
  const bool excludes = condition->is(Comparison::NotEqual) || condition->is(Comparison::Less) ||
                        condition->is(Comparison::Greater);
  if (!excludes || !std::ranges::all_of(condition->args, &Expr::is_column)) return false;
  const ColumnEstimate& a = scope[condition->args[0]->column];
  const ColumnEstimate& b = scope[condition->args[1]->column];
  return a.table != nullptr && b.table != nullptr && a.ordinal == b.ordinal &&
         a.table->source.table == b.table->source.table;
}

// The column's distinct sketch. Null if there is none, or if it no longer describes the column
// because a filter has restricted the column or new values are predicted.
const DistinctSketch* sketch_of(const ColumnEstimate& column) {
  if (column.table == nullptr || column.range != nullptr ||
      column.table->forecast(column.ordinal) != nullptr)
    return nullptr;
  const std::optional<DistinctSketch>& sketch = column.table->column(column.ordinal).sketch;
  return sketch ? &*sketch : nullptr;
}

DataType stored_type(const ColumnEstimate& column) {
  return column.table->source.table->columns[column.ordinal].type;
}

}  // namespace

std::optional<double> sketched_containment(const ColumnEstimate& key, const ColumnEstimate& other) {
  constexpr double kFewestSeen = 16;
  constexpr double kEnoughMissing = 64;
  const DistinctSketch* own = sketch_of(key);
  const DistinctSketch* others = own != nullptr ? sketch_of(other) : nullptr;
  if (others == nullptr) return {};
  if (stored_type(key) != stored_type(other) &&
      !(stored_type(key).is_integer() && stored_type(other).is_integer()))
    return {};
  double seen = 0;
  double found = 0;
  auto next = others->hashes.begin();
  for (const uint64_t hash : own->hashes) {
    if (hash > others->limit || (found == seen && seen > 2 * kFewestSeen)) break;
    if (std::min(found, seen - found) >= kEnoughMissing) break;
    while (next != others->hashes.end() && *next < hash) ++next;
    ++seen;
    found += next != others->hashes.end() && *next == hash ? 1 : 0;
  }
  const bool is_whole = own->complete() && others->complete();
  if (found == seen || (seen < kFewestSeen && !is_whole)) return {};
  return std::max(found, 0.5) / seen;
}

Overlap overlap_of(const ColumnEstimate& left, const ColumnEstimate& right) {
  const std::optional<ValueRange> a = bounds_of(left);
  const std::optional<ValueRange> b = a ? bounds_of(right) : std::nullopt;
  if (!b || a->length() <= 0 || b->length() <= 0) return {};
  const double common = (*a & *b).length();
  return {std::clamp((common / a->length()) + (1 / left.domain), kLeastOverlap, 1.0),
          std::clamp((common / b->length()) + (1 / right.domain), kLeastOverlap, 1.0), true};
}

double equality_selectivity(const KeyPair& key) {
  const auto& [left, right] = key;
  const Overlap overlap = overlap_of(left, right);
  const double values =
      std::max({left.distinct, right.distinct, std::min(left.domain, right.domain),
                left.domain * overlap.left, right.domain * overlap.right});
  return (1 - left.null_fraction) * (1 - right.null_fraction) * overlap.presence() / values;
}

double equality_selectivity(std::span<const KeyPair> keys) {
  double independent = 1;
  double least = 1;
  double present = 1;
  for (const KeyPair& key : keys) {
    const double selectivity = equality_selectivity(key);
    independent *= selectivity;
    least = std::min(least, selectivity);
    present *= (1 - key.left.null_fraction) * (1 - key.right.null_fraction);
  }
  if (keys.size() < 2) return independent;
  const CompositeKey left = composite_key(keys, &KeyPair::left);
  const CompositeKey right = composite_key(keys, &KeyPair::right);
  const double values =
      std::max({std::min(left.values, right.values), left.declared ? left.values : 1,
                right.declared ? right.values : 1});
  return std::max(independent, std::min(least, present / values));
}

Matching match_rows(ExprList conditions, const Scope& scope, double left_rows,
                    const Estimate& right, PlanContext& context) {
  absl::InlinedVector<KeyPair, 2> keys;
  absl::InlinedVector<const Expr*, 4> on_left;
  absl::InlinedVector<const Expr*, 4> residual;
  const Expr* asks_for_other_row = nullptr;
  double contained = 1;
  double sparsity = 1;
  for (const Expr* condition : conditions) {
    const bool equates = condition->is(Comparison::Equal) || condition->is(Comparison::NotDistinct);
    const size_t inner = equates && reads_only(condition->args[0], right, true) ? 0 : 1;
    if (equates && reads_only(condition->args[inner], right, true) &&
        reads_only(condition->args[1 - inner], right, false)) {
      KeyPair key{estimate_expr(condition->args[1 - inner], scope, left_rows, context),
                  estimate_expr(condition->args[inner], scope, right.rows, context)};
      if (condition->is(Comparison::NotDistinct))
        key.left.null_fraction = key.right.null_fraction = 0;
      const Overlap overlap = overlap_of(key.left, key.right);
      // A left key without a distinct count is assumed to be a foreign key to the right one.
      const bool guessed =
          key.left.table != nullptr && !key.left.table->observed_distinct(key.left.ordinal);
      const double domain = guessed ? std::min(key.left.domain, key.right.domain) : key.left.domain;
      double found = std::min(overlap.known ? overlap.left : 1, key.right.distinct / domain);
      if (const std::optional<double> sketched = sketched_containment(key.left, key.right)) {
        const double by_sketch = *sketched * std::min(1.0, key.right.distinct / key.right.domain);
        // The sketch has a sampling error, so it is used only if it gives clearly fewer matches.
        if (by_sketch < 0.8 * found) {
          sparsity *= by_sketch / found;
          found = by_sketch;
        }
      }
      contained *= (1 - key.left.null_fraction) * found;
      keys.push_back(key);
    } else {
      (reads_only(condition, right, false) ? on_left : residual).push_back(condition);
      if (excludes_own_row(condition, scope)) asks_for_other_row = condition;
    }
  }

  const Selectivity selectivity(scope, std::max(left_rows, right.rows), context);
  const double left_selectivity = selectivity.of_all(on_left);
  const double residual_selectivity = selectivity.of_all(residual);
  const double key_selectivity = equality_selectivity(keys) * sparsity;
  const double partners = key_selectivity * right.rows;
  contained = std::min(contained, partners);
  double passing = 1;
  if (!residual.empty() && contained > 0) {
    const double candidates = std::max(1.0, partners / contained);
    passing = 1 - std::pow(1 - residual_selectivity, candidates);
    // In a self-join on <>, one of the candidates is the row itself. This is the Poisson
    // probability that there is another.
    if (asks_for_other_row != nullptr && asks_for_other_row->is(Comparison::NotEqual)) {
      passing *= std::max(0.1, -std::expm1(1 - candidates));
    } else if (asks_for_other_row != nullptr) {
      // In a self-join on < or >, the extreme row of each key finds no partner.
      passing = std::min(passing, std::max(0.1, 1 - (1 / candidates)));
    }
  }
  return {key_selectivity * left_selectivity * residual_selectivity,
          contained * left_selectivity * passing};
}

}  // namespace sextant
