#pragma once

#include <span>

#include "optimizer/estimate/estimate.h"

namespace sextant {

// Shared subexpressions can make a tree far larger than its text. Past this it gets a guess.
inline constexpr uint32_t kLargestExaminedExpr = 1'000'000;

// How many results a function of which nothing is known is taken to have, at the least.
inline constexpr double kFewResults = 100;

// The columns that an expression may read: those of one relation, or of several side by side.
class Scope {
 public:
  explicit Scope(std::span<const ColumnEstimate> columns) : columns_(columns) {}
  explicit Scope(std::span<const Estimate* const> relations) : relations_(relations) {}

  // A column from outside counts as one unknown value.
  const ColumnEstimate& operator[](ColumnId id) const;

 private:
  std::span<const ColumnEstimate> columns_;
  std::span<const Estimate* const> relations_;
};

// What a column that held the expression would be like, in a relation of so many rows.
ColumnEstimate estimate_expr(const Expr* expr, const Scope& scope, double rows,
                             PlanContext& context);

// How many combinations the columns take in so many rows. NULL counts as a value.
double count_groups(std::span<const ColumnEstimate* const> columns, double rows);

// The distinct values that are left when a random fraction of the rows is kept.
double distinct_after(double distinct, double rows, double fraction);

// Adds to the trace what is not in it yet.
void trace(PlanContext& context, TracedEstimate estimate);

}  // namespace sextant
