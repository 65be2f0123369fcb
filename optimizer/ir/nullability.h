#pragma once

#include "optimizer/ir/expr.h"

namespace sextant {

// Whether the expression has a value wherever the given columns have one.
bool is_never_null(const Expr* expr, const ColumnSet& non_null);

// Whether the expression is NULL wherever all the given columns are.
bool is_null_with(const Expr* expr, const ColumnSet& nulls);

// Whether the predicate cannot be true where all the given columns are NULL.
bool rejects_nulls(const Expr* predicate, const ColumnSet& nulls);

// The columns that have a value wherever the predicate is true.
ColumnSet columns_proved_non_null(const Expr* predicate);

}  // namespace sextant
