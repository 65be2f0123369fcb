#pragma once

#include "optimizer/ir/expr.h"

namespace sextant {

// Whether the expression is never NULL, given that the columns of `non_null` are not.
bool is_never_null(const Expr* expr, const ColumnSet& non_null);

// Whether the expression must be NULL when all the columns of `nulls` are.
bool is_null_with(const Expr* expr, const ColumnSet& nulls);

// Whether the predicate cannot be true when all the columns of `nulls` are NULL. x > 0 rejects the
// NULLs of x, but x > 0 OR y > 0 does not.
bool rejects_nulls(const Expr* predicate, const ColumnSet& nulls);

// The columns that cannot be NULL in a row on which the predicate is true.
ColumnSet columns_proved_non_null(const Expr* predicate);

}  // namespace sextant
