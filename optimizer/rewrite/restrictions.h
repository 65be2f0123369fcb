#pragma once

#include "optimizer/ir/plan_builder.h"

// The rule transitive_closure. A restriction is a comparison of one column with constants. Where
// `a = b` holds, a restriction on a is true of b as well.
//
//   Before: FROM a JOIN b ON a.k = b.k WHERE a.k > 5
//   After:  FROM a JOIN b ON a.k = b.k WHERE a.k > 5 AND b.k > 5

namespace sextant {

// Adds to `target` the restrictions that a join's equalities carry from its input `from` to its
// other input. They are taken from the filters inside `from`, and from `predicates`, which must
// hold on every row of `from`.
void carry_restrictions(ExprFactory& exprs, ExprList join_conditions, const LogicalNode* from,
                        ExprList predicates, const ColumnSet& other_input, ExprVector& target);

}  // namespace sextant
