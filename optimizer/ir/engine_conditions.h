#pragma once

#include "optimizer/ir/expr_factory.h"

// Rewrites conditions into forms that another engine evaluates as Sextant does.

namespace sextant {

// Whether the expression can fail for a reason other than overflow, as 1 / x or a cast from text
// can. These are the failures that a query protects itself against with another condition.
bool has_limited_domain(const Expr* expr);

// The operands of an AND or an OR, for an engine that may evaluate them all. An operand of limited
// domain is put in a CASE, which skips it where other operands on its columns decide the result.
//
//   Before: x = 0 OR 1 / x > 2
//   After:  x = 0 OR CASE WHEN (x = 0) IS DISTINCT FROM true THEN 1 / x > 2 ELSE true END
ExprVector guarded_operands(ExprFactory& exprs, const Expr* connective);

// The conditions of a join, with each key on which NULLs match spelt as two plain equalities.
//
//   Before: a IS NOT DISTINCT FROM b
//   After:  coalesce(a, 0) = coalesce(b, 0) AND (a IS NULL) = (b IS NULL)
ExprVector with_strict_keys(ExprFactory& exprs, ExprList conditions, const ColumnSet& right);

// The conditions of a filter, for an engine that may reorder them. A condition of limited domain is
// put in a CASE that first tests the other conditions on its columns.
//
//   Before: x <> 0 AND 1 / x > 2
//   After:  x <> 0 AND CASE WHEN x <> 0 THEN 1 / x > 2 ELSE false END
ExprVector guarded_conjuncts(ExprFactory& exprs, ExprList conditions);

}  // namespace sextant
