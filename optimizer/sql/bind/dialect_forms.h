#pragma once

#include <string_view>

#include "optimizer/build/coercion.h"
#include "optimizer/build/plan_draft.h"
#include "optimizer/catalog/dialect.h"

namespace sextant::sql {

// Spells out, with functions of PostgreSQL's meaning, what another dialect means differently.
class DialectForms {
 public:
  DialectForms(Dialect dialect, ExprFactory& exprs, Coercion& coercion, PlanDraft& draft)
      : dialect_(dialect), exprs_(exprs), coercion_(coercion), draft_(draft) {}

  // For the names that the dialect's vocabulary has as Redefined.
  const Expr* call(std::string_view name, ExprVector args);
  const Expr* cast(const Expr* arg, DataType type);
  // The dialect's avg, given Sextant's.
  const Expr* average(const Expr* mean, DataType averaged);

 private:
  [[noreturn]] void refuse(std::string_view construct) const;
  const Expr* apply(std::string_view name, std::initializer_list<const Expr*> args);
  const Expr* integer(int64_t value);
  const Expr* unless_zero(const Expr* divisor);
  const Expr* divide(const Expr* dividend, const Expr* divisor);
  const Expr* divide_as_spark(const Expr* dividend, const Expr* divisor);
  const Expr* multiply_as_spark(const Expr* left, const Expr* right);
  const Expr* divide_wholly(const Expr* dividend, const Expr* divisor);
  const Expr* field(std::string_view name, const Expr* source);
  const Expr* at_least_zero(const Expr* count);
  const Expr* substring(ExprVector args);
  const Expr* null_if_any_is(std::string_view name, ExprVector args);

  Dialect dialect_;
  ExprFactory& exprs_;
  Coercion& coercion_;
  PlanDraft& draft_;
};

}  // namespace sextant::sql
