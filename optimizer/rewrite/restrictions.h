#pragma once

#include "optimizer/ir/plan_builder.h"

// Transitive closure. A restriction compares one column with constants; where `a = b` holds, one on
// a is true of b as well.

namespace sextant {

// Adds to `target` the restrictions that the join's equalities carry over to its other input, from
// `predicates` and from the filters inside `from`. Both hold on every row of the input `from`.
void carry_restrictions(ExprFactory& exprs, ExprList join_conditions, const LogicalNode* from,
                        ExprList predicates, const ColumnSet& other_input, ExprVector& target);

}  // namespace sextant
