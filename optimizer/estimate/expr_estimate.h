#pragma once

#include <span>

#include "optimizer/estimate/estimate.h"

namespace sextant {

// Shared subexpressions can make an expression tree far larger than its text. An expression above
// this size is not examined, and gets a default estimate.
inline constexpr uint32_t kLargestExaminedExpr = 1'000'000;

// How many distinct results a function about which nothing is known is assumed to have. If its
// input has more than 10,000 distinct values, estimate_expr uses their square root instead.
inline constexpr double kFewResults = 100;

// The columns that an expression may read: those of one relation, or of several side by side.
class Scope {
 public:
  explicit Scope(std::span<const ColumnEstimate> columns) : columns_(columns) {}
  explicit Scope(std::span<const Estimate* const> relations) : relations_(relations) {}

  // A column that is not in the scope is treated as a single unknown value.
  const ColumnEstimate& operator[](ColumnId id) const;

 private:
  std::span<const ColumnEstimate> columns_;
  std::span<const Estimate* const> relations_;
};

// Estimates the expression's values as if they were a column of a relation with `rows` rows.
ColumnEstimate estimate_expr(const Expr* expr, const Scope& scope, double rows,
                             PlanContext& context);

// The number of distinct combinations of the columns in `rows` rows. NULL counts as a value.
double count_groups(std::span<const ColumnEstimate* const> columns, double rows);

// The distinct values that are left when a random fraction of the rows is kept.
double distinct_after(double distinct, double rows, double fraction);

// Adds the estimate to the cost trace, unless it is there already.
void trace(PlanContext& context, TracedEstimate estimate);

}  // namespace sextant
