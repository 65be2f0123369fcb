#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "optimizer/catalog/declared_function.h"
#include "optimizer/ir/expr_factory.h"

namespace sextant::sql {

// An integer, a bigint or a decimal of just the digits written; past 38 digits, a double.
Value number_value(std::string_view text);

// Throws Unimplemented for an opaque type that the engine is not known to sort.
void require_comparable(const ExprFactory& exprs, const Expr* expr);

// A bare NULL, a string literal or a new parameter.
bool is_untyped(const Expr* expr);

// Where a dialect converts operands otherwise than PostgreSQL does.
struct CoercionRules {
  // When an exact number beside a real becomes a real too, and not a double. Where no operator is
  // chosen means among the results of a CASE, or the candidates of an IN.
  enum class Reals : uint8_t { WhereNoOperatorIsChosen, Always, Never };

  Reals reals = Reals::WhereNoOperatorIsChosen;
  // Beside a decimal, the text '1.25' is not rounded to that one's scale.
  bool text_keeps_its_digits = true;
};

// Makes expressions from operands of any types, with every implicit cast spelt out. A bare NULL, a
// string literal and a new parameter are untyped: they take the type that their context wants.
// Operands that do not fit throw InvalidArgument.
class Coercion {
 public:
  explicit Coercion(ExprFactory& exprs, CoercionRules rules = {}) : exprs_(exprs), rules_(rules) {}
  Coercion(const Coercion&) = delete;
  Coercion& operator=(const Coercion&) = delete;
  virtual ~Coercion() = default;

  // Untyped until its first use has given it a type.
  const Expr* parameter(uint32_t number);

  // As CAST does it. A literal is converted at once.
  const Expr* cast(const Expr* expr, DataType type);
  // As storing it does. `target` names the place, for the error.
  virtual const Expr* assign(const Expr* expr, DataType type, std::string_view target);
  const Expr* condition(const Expr* expr, std::string_view place);
  // With no context, what has no type is text.
  const Expr* settle(const Expr* expr);
  // Casts all to their common type.
  virtual void unify(std::span<const Expr*> operands, std::string_view place);
  // The engine's type for a column that has the values of these operands, once they are unified.
  virtual const EngineType* united_type(ExprList operands) { return operands[0]->engine_type; }
  void unify_for_comparison(std::span<const Expr*> operands);

  virtual const Expr* compare(Comparison op, const Expr* left, const Expr* right);
  // Field by field, and in order for <. A field may be evaluated twice.
  const Expr* compare_rows(Comparison op, ExprList left, ExprList right);
  virtual const Expr* in_list(ExprVector value_then_candidates);
  const Expr* is_truth(const Expr* condition, bool truth);
  // Evaluates `value` twice.
  const Expr* null_if(const Expr* value, const Expr* other);
  virtual const Expr* case_when(ExprVector branches_then_default);
  virtual const Expr* coalesce(ExprVector args);
  const Expr* call(const ScalarFunction& function, ExprList args);
  const Expr* call(const DeclaredFunction& function, ExprVector args, Arena& arena);
  // The arguments, cast for the overload that fits them; unchanged if none does.
  ExprVector arguments(Resolver resolve, ExprList args);

 protected:
  ExprFactory& exprs_;

 private:
  bool always_narrows() const { return rules_.reals == CoercionRules::Reals::Always; }
  void narrow_to_real(std::span<const Expr*> operands);
  bool fit_literals(std::span<const Expr*> operands);
  const Expr* narrowed(const Expr* operand, DataType beside);

  CoercionRules rules_;
  absl::flat_hash_map<uint32_t, DataType> parameter_types_;
  absl::flat_hash_map<const DeclaredFunction::Overload*, const ScalarFunction*> declared_;
};

}  // namespace sextant::sql
