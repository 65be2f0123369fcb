#pragma once

#include <absl/container/flat_hash_map.h>

#include "optimizer/ir/expr_tools.h"

// A guard is a list of conditions, each tested only on the rows where those before it are true. It
// says which rows reach a part of an expression: in CASE WHEN a THEN 1 WHEN b THEN x END, the guard
// of x is (a IS NOT TRUE, b). The empty guard lets every row pass.

namespace sextant {

// True on just the rows that pass the guard.
const Expr* as_condition(ExprFactory& exprs, ExprList guard);

// The expression on the rows that pass the guard, and NULL on the others.
const Expr* guarded(ExprFactory& exprs, ExprList guard, const Expr* expr);

// Whether it has the form that guarded() gives.
inline bool is_guarded(const Expr* expr) {
  return expr->kind == ExprKind::Case && expr->args.size() == 3 && expr->args[2]->is_null();
}

// The guard with its conditions mapped. One that maps to nullptr is left out, and so are the later
// ones that can fail, since it may have protected them. More rows pass the result.
ExprVector weakened(ExprList guard, ExprMapper map);

// Finds out on which rows the values of some columns are used.
class ColumnGuards {
 public:
  ColumnGuards(ExprFactory& exprs, ColumnSet tracked)
      : exprs_(exprs), tracked_(std::move(tracked)) {}

  const ColumnSet& tracked() const { return tracked_; }

  // Notes that the expression is evaluated on the rows that pass the guard.
  void read(const Expr* expr, ExprList guard = {});
  void read_on_every_row(const ColumnSet& columns);
  // Weakens the guards that have been found for these columns.
  void weaken(const ColumnSet& columns, ExprMapper map);

  // A guard that every row passes on which one of the columns is used. It holds nothing volatile.
  ExprVector guard_of(const ColumnSet& columns) const;

 private:
  void walk(const Expr* expr, ExprVector& path);
  const Expr* goes_on_after(const Expr* parent, const Expr* arg);
  ExprVector either(ExprList a, ExprList b) const;

  ExprFactory& exprs_;
  ColumnSet tracked_;
  absl::flat_hash_map<ColumnId, ExprVector> guards_;
};

}  // namespace sextant
