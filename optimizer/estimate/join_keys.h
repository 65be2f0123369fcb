#pragma once

#include <algorithm>
#include <span>

#include <optional>
#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/ir/join_graph.h"

// What equalities between the columns of two relations let through, by their distinct counts.

namespace sextant {

// Two columns that a join makes equal.
struct KeyPair {
  ColumnEstimate left;
  ColumnEstimate right;
};

// How much of each column's range lies within the other's.
struct Overlap {
  double left = 0;
  double right = 0;
  bool known = false;

  // Below 1 where neither range holds the other, so that neither side finds all its partners.
  double presence() const { return known ? std::max(left, right) : 1; }

  double left_or_all() const { return known ? left : 1; }
};
Overlap overlap_of(const ColumnEstimate& left, const ColumnEstimate& right);

// Of the values of `key`, the fraction that `other` has too, as their distinct sketches show.
// Ranges cannot tell that of the odd numbers none is even. Nothing if the sketches do not apply, or
// show no value missing.
std::optional<double> sketched_containment(const ColumnEstimate& key, const ColumnEstimate& other);

// The fraction of all pairs of rows that agree on one key, or on all of several. Columns that are
// joined together count as one composite key, with no more values than their tables have rows.
double equality_selectivity(const KeyPair& key);
double equality_selectivity(std::span<const KeyPair> keys);

// What a join that is not Inner does with its left rows.
struct Matching {
  double pair_selectivity = 1;  // of all pairs of rows, those that satisfy the conditions
  double matched_fraction = 1;  // of the left rows, those that have a partner
};

// `scope` has the columns of both sides. The conditions include the join's test.
Matching match_rows(ExprList conditions, const Scope& scope, double left_rows,
                    const Estimate& right, PlanContext& context);

}  // namespace sextant
