#pragma once

#include "optimizer/ir/plan_builder.h"

namespace sextant::sql {

// Binding spells some forms by repeating an operand: NULLIF(x, 0) is CASE WHEN x = 0 THEN NULL ELSE
// x END. Nested, they make an expression that is small in memory, since both mentions of x are one
// object, but exponentially large to whatever walks it as a tree.
//
// This gives the large repeated operands of such an expression columns of their own, computed below
// its operator and only on the rows that reach them. Other expressions stay as they are.
void name_repeated_operands(PlanBuilder& builder, LogicalQuery& query);

// Throws ResourceExhausted if the expression has more than kMaxExprSize terms as a tree.
void check_tree_size(const Expr* expr);

}  // namespace sextant::sql
