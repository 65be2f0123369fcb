#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>
#include <span>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/estimate/table_estimate.h"

namespace sextant {

// Whether an expression is small and fixed enough to be evaluated while planning.
bool can_evaluate(const Expr* expr);

// Columns of a query that all come from one sampled table, under whatever ids they have by now. An
// Evaluator or a Predicate with their layout runs on its batches.
class SampledColumns {
 public:
  // Nothing unless the expressions can be evaluated, and read such columns alone.
  static std::optional<SampledColumns> of(ExprList exprs, const Scope& scope,
                                          const PlanContext& context);

  const TableEstimate& table() const { return *table_; }
  size_t size() const { return table_->sample()->size; }
  std::span<const ColumnId> layout() const { return layout_; }
  Batch batch(size_t rows) const;

 private:
  const TableEstimate* table_ = nullptr;
  absl::InlinedVector<ColumnId, 4> layout_;
  absl::InlinedVector<Ordinal, 4> ordinals_;
};

// For a condition on the NULL-padded side of an outer join, such as coalesce(c.region, -1) = -1: it
// is tried on the table's sample, and once on a row of NULLs. Nothing for any other condition.
std::optional<double> selectivity_over_outer_join(const Expr* condition, const Scope& scope,
                                                  PlanContext& context);

}  // namespace sextant
