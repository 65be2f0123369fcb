#pragma once

#include "optimizer/ir/expr_factory.h"

namespace sextant {

// Keeps the first of each, in linear time.
void remove_repeats(ExprVector& exprs);

// (a AND b) OR (a AND c) as a AND (b OR c), which frees `a` to be a join key or a scan's filter.
// nullptr if the arms share nothing.
const Expr* factor_or(ExprFactory& exprs, ExprList arms);

// The arms, with those that compare one expression with literals merged into an IN list.
ExprVector merge_into_in_lists(ExprFactory& exprs, ExprList arms);

// A predicate over `columns` alone that is true wherever the OR is, or nullptr.
const Expr* implied_by_or(ExprFactory& exprs, const Expr* disjunction, const ColumnSet& columns);

}  // namespace sextant
