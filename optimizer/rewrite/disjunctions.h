#pragma once

#include "optimizer/ir/expr_factory.h"

namespace sextant {

// Removes duplicate expressions in linear time, keeping the first of each.
void remove_repeats(ExprVector& exprs);

// The rule factor_or. Takes the terms that all arms share out of an OR, so that they can become
// join keys or filters of a scan. Returns nullptr if the arms share nothing.
//
//   Before: WHERE (a.k = b.k AND a.x = 1) OR (a.k = b.k AND b.y = 2)
//   After:  WHERE a.k = b.k AND (a.x = 1 OR b.y = 2)
const Expr* factor_or(ExprFactory& exprs, ExprList arms);

// Merges the arms of an OR that equate the same expression with literals: x = 1 OR x IN (2, 3)
// becomes x IN (1, 2, 3).
ExprVector merge_into_in_lists(ExprFactory& exprs, ExprList arms);

// The rule implied_filters. Returns a predicate over `columns` alone that is true wherever the OR
// is, or nullptr if there is none. push_filters uses it to filter a table before its join.
//
//   Before: FROM a, b WHERE (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)
//   After:  FROM (SELECT * FROM a WHERE x IN (1, 3)) a, (SELECT * FROM b WHERE y IN (2, 4)) b
//           WHERE (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)
const Expr* implied_by_or(ExprFactory& exprs, const Expr* disjunction, const ColumnSet& columns);

}  // namespace sextant
