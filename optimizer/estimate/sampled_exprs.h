#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>
#include <span>

#include "optimizer/catalog/row_sample.h"
#include "optimizer/estimate/expr_estimate.h"
#include "optimizer/estimate/table_estimate.h"

namespace sextant {

// Whether an expression can be evaluated while planning: it is small, is not volatile, and has no
// parameters.
bool can_evaluate(const Expr* expr);

// Maps columns of a query, under their current ids, to the sample of the one table that they all
// come from. An Evaluator or a Predicate that is built with layout() can run on batch().
class SampledColumns {
 public:
  // Returns nothing unless the expressions can be evaluated, and read only sampled columns of one
  // table.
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

// The selectivity of a condition on the NULL-padded side of an outer join, such as
// coalesce(c.region, -1) = -1. The condition is tried on the table's sample, and once on a row of
// NULLs. Returns nothing for any other condition.
std::optional<double> selectivity_over_outer_join(const Expr* condition, const Scope& scope,
                                                  PlanContext& context);

}  // namespace sextant
