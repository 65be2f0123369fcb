#pragma once

#include <absl/container/flat_hash_map.h>

#include "optimizer/ir/expr_tools.h"

// A guard is a list of conditions, each tested only on the rows where those before it are true. It
// says which rows reach a part of an expression: in CASE WHEN a THEN 1 WHEN b THEN x END, the guard
// of x is (a IS NOT TRUE, b). The empty guard lets every row pass.
//
// These guards are unrelated to the guard statement that checks a plan's facts.

namespace sextant {

// A condition that is true on exactly the rows that pass the guard.
const Expr* as_condition(ExprFactory& exprs, ExprList guard);

// Gives CASE WHEN guard THEN expr END, which is NULL on the rows that do not pass the guard.
const Expr* guarded(ExprFactory& exprs, ExprList guard, const Expr* expr);

// Whether the expression has the form that guarded() gives.
inline bool is_guarded(const Expr* expr) {
  return expr->kind == ExprKind::Case && expr->args.size() == 3 && expr->args[2]->is_null();
}

// Maps each condition of the guard. A condition that maps to nullptr is dropped, and so is each
// later one that can fail, since the dropped one may have protected it. Dropping conditions only
// lets more rows pass.
ExprVector weakened(ExprList guard, ExprMapper map);

// Finds, for each tracked column, the guard under which its value is used. After reading
// coalesce(a, x), the guard of x is (a IS NULL).
class ColumnGuards {
 public:
  ColumnGuards(ExprFactory& exprs, ColumnSet tracked)
      : exprs_(exprs), tracked_(std::move(tracked)) {}

  const ColumnSet& tracked() const { return tracked_; }

  // Notes that the expression is evaluated on the rows that pass the guard.
  void read(const Expr* expr, ExprList guard = {});
  void read_on_every_row(const ColumnSet& columns);
  // Applies weakened() to the guards found so far for these columns.
  void weaken(const ColumnSet& columns, ExprMapper map);

  // A guard that passes at least the rows on which any of the columns is used. It has no volatile
  // condition.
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
