#pragma once

#include <algorithm>
#include <span>

#include <optional>
#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/ir/join_graph.h"

// Estimates the selectivity of equality joins between two relations, from distinct counts.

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

  // The larger of the two overlaps. It is below 1 if neither range contains the other, so that
  // neither side finds all its partners.
  double presence() const { return known ? std::max(left, right) : 1; }

  double left_or_all() const { return known ? left : 1; }
};
Overlap overlap_of(const ColumnEstimate& left, const ColumnEstimate& right);

// The fraction of the values of `key` that `other` also has, according to their distinct sketches.
// This finds what ranges cannot: odd and even numbers span the same range but share no value.
// Returns nothing if the sketches do not apply, or show no missing value.
std::optional<double> sketched_containment(const ColumnEstimate& key, const ColumnEstimate& other);

// The fraction of all pairs of rows that agree on one key, or on all of several. Columns that are
// joined together count as one composite key, with no more values than their tables have rows.
double equality_selectivity(const KeyPair& key);
double equality_selectivity(std::span<const KeyPair> keys);

// How the left rows of an outer, semi, anti, mark or single join find partners.
struct Matching {
  double pair_selectivity = 1;  // the fraction of row pairs that satisfy the conditions
  double matched_fraction = 1;  // the fraction of left rows that have a partner
};

// `scope` has the columns of both sides. The conditions include the join's test.
Matching match_rows(ExprList conditions, const Scope& scope, double left_rows,
                    const Estimate& right, PlanContext& context);

}  // namespace sextant
