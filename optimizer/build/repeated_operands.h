#pragma once

#include "optimizer/ir/plan_builder.h"

namespace sextant::sql {

// Binding expands some forms by repeating an operand: NULLIF(x, 0) becomes
// `CASE WHEN x = 0 THEN NULL ELSE x END`. When such forms are nested, the expression is small in
// memory, since both mentions of x are one object, but exponentially large when walked as a tree.
//
// This moves the large repeated operands of such an expression into columns of their own. They are
// computed below the expression's operator, and only for the rows on which the expression would
// have evaluated them. Other expressions stay as they are.
void name_repeated_operands(PlanBuilder& builder, LogicalQuery& query);

// Throws ResourceExhausted if the expression has more than kMaxExprSize terms as a tree.
void check_tree_size(const Expr* expr);

}  // namespace sextant::sql
