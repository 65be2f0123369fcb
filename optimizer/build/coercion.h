#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "optimizer/catalog/declared_function.h"
#include "optimizer/ir/expr_factory.h"

namespace sextant::sql {

// Parses a numeric literal as an integer, a bigint, or a decimal with just the digits written. A
// number that needs more than 38 digits becomes a double.
Value number_value(std::string_view text);

// Throws Unimplemented for an opaque type that the engine is not known to sort.
void require_comparable(const ExprFactory& exprs, const Expr* expr);

// Whether the expression is a bare NULL, a string literal or a parameter that has no type yet.
bool is_untyped(const Expr* expr);

// How a dialect's implicit conversions differ from PostgreSQL's.
struct CoercionRules {
  // When an integer or a decimal that meets a `real` is converted to `real` rather than to a
  // double. WhereNoOperatorIsChosen means only among the results of a CASE or a COALESCE, or in an
  // IN list.
  enum class Reals : uint8_t { WhereNoOperatorIsChosen, Always, Never };

  Reals reals = Reals::WhereNoOperatorIsChosen;
  // Whether a string such as '1.25' that meets a decimal keeps its digits, instead of being rounded
  // to that decimal's scale.
  bool text_keeps_its_digits = true;
};

// Builds expressions from operands of any types, and makes every implicit cast explicit. A bare
// NULL, a string literal and a new parameter are untyped: they take the type that their context
// needs, so in `day < '2024-05-01'` the string becomes a date. Operands whose types do not fit
// throw InvalidArgument.
class Coercion {
 public:
  explicit Coercion(ExprFactory& exprs, CoercionRules rules = {}) : exprs_(exprs), rules_(rules) {}
  Coercion(const Coercion&) = delete;
  Coercion& operator=(const Coercion&) = delete;
  virtual ~Coercion() = default;

  // A parameter is untyped until its first use gives it a type.
  const Expr* parameter(uint32_t number);

  // Converts as an explicit CAST does. A literal is converted at once.
  const Expr* cast(const Expr* expr, DataType type);
  // Converts as storing the value in a column does. `target` names the destination in an error.
  virtual const Expr* assign(const Expr* expr, DataType type, std::string_view target);
  const Expr* condition(const Expr* expr, std::string_view place);
  // Gives an expression that still has no type the type text.
  const Expr* settle(const Expr* expr);
  // Casts all the operands to their common type.
  virtual void unify(std::span<const Expr*> operands, std::string_view place);
  // The engine's type for a column that has the values of these operands, once they are unified.
  virtual const EngineType* united_type(ExprList operands) { return operands[0]->engine_type; }
  void unify_for_comparison(std::span<const Expr*> operands);

  virtual const Expr* compare(Comparison op, const Expr* left, const Expr* right);
  // Compares rows field by field, and lexicographically for < and >. A field may be evaluated
  // twice.
  const Expr* compare_rows(Comparison op, ExprList left, ExprList right);
  virtual const Expr* in_list(ExprVector value_then_candidates);
  const Expr* is_truth(const Expr* condition, bool truth);
  // Evaluates `value` twice.
  const Expr* null_if(const Expr* value, const Expr* other);
  virtual const Expr* case_when(ExprVector branches_then_default);
  virtual const Expr* coalesce(ExprVector args);
  const Expr* call(const ScalarFunction& function, ExprList args);
  const Expr* call(const DeclaredFunction& function, ExprVector args, Arena& arena);
  // Returns the arguments cast for the overload that fits them, or unchanged if none does.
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
