#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "optimizer/catalog/declared_function.h"
#include "optimizer/catalog/dialect.h"
#include "optimizer/ir/expr_factory.h"

namespace sextant::sql {

// An integer, a bigint or a decimal of just the digits written; past 38 digits, a double.
Value number_value(std::string_view text);

// Throws InvalidArgument for an opaque type.
void require_comparable(DataType type);

// Makes expressions from operands of any types, with every implicit cast spelt out. A bare NULL, a
// string literal and a new parameter are untyped: they take the type that their context wants.
// Operands that do not fit throw InvalidArgument.
class Coercion {
 public:
  explicit Coercion(ExprFactory& exprs, Dialect dialect = Dialect::Postgres)
      : exprs_(exprs), dialect_(dialect) {}

  // Untyped until its first use has given it a type.
  const Expr* parameter(uint32_t number);

  // As CAST does it. A literal is converted at once.
  const Expr* cast(const Expr* expr, DataType type);
  // As storing it does. `target` names the place, for the error.
  const Expr* assign(const Expr* expr, DataType type, std::string_view target);
  const Expr* condition(const Expr* expr, std::string_view place);
  // With no context, what has no type is text.
  const Expr* settle(const Expr* expr);
  // Casts all to their common type.
  void unify(std::span<const Expr*> operands, std::string_view place);

  const Expr* compare(Comparison op, const Expr* left, const Expr* right);
  // Field by field, and in order for <. A field may be evaluated twice.
  const Expr* compare_rows(Comparison op, ExprList left, ExprList right);
  const Expr* in_list(ExprVector value_then_candidates);
  const Expr* is_truth(const Expr* condition, bool truth);
  // Evaluates `value` twice.
  const Expr* null_if(const Expr* value, const Expr* other);
  const Expr* case_when(ExprVector branches_then_default);
  const Expr* coalesce(ExprVector args);
  const Expr* call(const ScalarFunction& function, ExprList args);
  const Expr* call(const DeclaredFunction& function, ExprVector args, Arena& arena);
  // The arguments, cast for the overload that fits them; unchanged if none does.
  ExprVector arguments(Resolver resolve, ExprList args);

 private:
  void narrow_to_real(std::span<const Expr*> operands);
  void unify_for_comparison(std::span<const Expr*> operands);
  bool fit_literals(std::span<const Expr*> operands);
  const Expr* narrowed(const Expr* operand, DataType beside);

  ExprFactory& exprs_;
  Dialect dialect_;
  absl::flat_hash_map<uint32_t, DataType> parameter_types_;
  absl::flat_hash_map<const DeclaredFunction::Overload*, const ScalarFunction*> declared_;
};

}  // namespace sextant::sql
