#pragma once

#include <string_view>

#include "optimizer/catalog/dialect.h"
#include "optimizer/sql/coercion.h"
#include "optimizer/sql/plan_draft.h"

namespace sextant::sql {

// Spells out, with functions of PostgreSQL's meaning, what another dialect means differently.
class DialectForms {
 public:
  DialectForms(Dialect dialect, ExprFactory& exprs, Coercion& coercion, PlanDraft& draft)
      : dialect_(dialect), exprs_(exprs), coercion_(coercion), draft_(draft) {}

  // Whether call() has a meaning for this operator or function.
  static bool redefines(Dialect dialect, std::string_view name);
  const Expr* call(std::string_view name, ExprVector args);
  // What is left to cast to `type`.
  const Expr* before_cast(const Expr* arg, DataType type);
  // The dialect's avg, given Sextant's.
  const Expr* average(const Expr* mean, DataType averaged);

 private:
  const Expr* apply(std::string_view name, std::initializer_list<const Expr*> args);
  const Expr* integer(int64_t value);
  const Expr* unless_zero(const Expr* divisor);
  const Expr* divide(const Expr* dividend, const Expr* divisor);
  const Expr* divide_wholly(const Expr* dividend, const Expr* divisor);
  const Expr* field(std::string_view name, const Expr* source);
  const Expr* substring(ExprVector args);
  const Expr* null_if_any_is(std::string_view name, ExprVector args);

  Dialect dialect_;
  ExprFactory& exprs_;
  Coercion& coercion_;
  PlanDraft& draft_;
};

}  // namespace sextant::sql
