#pragma once

#include "optimizer/ir/expr_factory.h"

// Conditions in forms that other engines evaluate as Sextant does.

namespace sextant {

// Whether it can fail for a reason other than overflow, which is what a query would guard against.
bool has_limited_domain(const Expr* expr);

// The operands of an AND or an OR, for an engine that may evaluate them all. One of limited domain
// is skipped where the others on its columns settle the result.
ExprVector guarded_operands(ExprFactory& exprs, const Expr* connective);

// The conditions of a join, with each key that matches NULLs spelt as two equalities.
ExprVector with_strict_keys(ExprFactory& exprs, ExprList conditions, const ColumnSet& right);

// The conditions of a filter. One that may fail is put in a CASE, behind those on the same columns.
ExprVector guarded_conjuncts(ExprFactory& exprs, ExprList conditions);

}  // namespace sextant
