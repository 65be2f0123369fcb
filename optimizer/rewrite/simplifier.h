#pragma once

#include "optimizer/ir/expr_memo.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Folds constants and puts expressions into the forms that rules and the estimator look for. The
// result has the same value on every row, NULL included. It never raises an error that the original
// would not, but it may avoid one that the original raises.
class Simplifier {
 public:
  // The expressions are over the rows of `inputs`.
  Simplifier(PlanContext& context, LogicalInputs inputs)
      : context_(context), exprs_(context.builder.exprs()), inputs_(inputs) {}

  const Expr* operator()(const Expr* expr);

 private:
  // Each takes an expression whose arguments are simplified.
  const Expr* reduce(const Expr* expr);
  const Expr* fold(const Expr* expr);
  const Expr* reduce_compare(const Expr* expr);
  const Expr* reduce_in_list(const Expr* expr);
  const Expr* reduce_connective(const Expr* expr);
  const Expr* reduce_case(const Expr* expr);
  const Expr* reduce_coalesce(const Expr* expr);
  const Expr* negate(const Expr* expr);

  const Expr* narrowed(const Expr* literal, DataType type);
  bool never_null(const Expr* expr);

  PlanContext& context_;
  ExprFactory& exprs_;
  LogicalInputs inputs_;
  ExprMemo simplified_;
};

}  // namespace sextant
