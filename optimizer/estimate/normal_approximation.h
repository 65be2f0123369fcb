#pragma once

#include <optional>
#include <span>

#include "optimizer/estimate/estimate.h"
#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/estimate/value_range.h"

// Computed numbers have no histogram. They are taken to be normally distributed, with a mean and a
// variance that follow from those of their inputs.

namespace sextant {

// How a column is computed. Most computed columns are never compared with anything, so their
// distribution is derived from this only on demand.
struct Definition {
  const Expr* expr = nullptr;  // the expression, or the aggregate's argument if it has one
  std::span<const ColumnEstimate> inputs;
  AggregateTrait aggregate = AggregateTrait::None;
  double group_rows = 1;                        // the mean rows of a group
  const DistinctSketch* group_sizes = nullptr;  // a sample of group sizes, before scaling
  bool is_one_group = false;
  bool is_window = false;  // the result is repeated on every row of its group
};

// A normal distribution. If a has mean 10 and variance 4, and b has mean 3 and variance 5, then
// a - b has mean 7 and variance 9, so a - b > 10 has a selectivity of about 0.16.
struct Normal {
  double mean = 0;
  double variance = 0;

  double fraction_in(const ValueRange& range) const;
};

std::optional<Normal> approximate_as_normal(const Expr* expr, const Scope& scope,
                                            PlanContext& context);

// The fraction of a computed column's values that lie in the range.
std::optional<double> computed_selectivity(const Definition& definition, const ValueRange& range,
                                           PlanContext& context);

}  // namespace sextant
