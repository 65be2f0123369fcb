#pragma once

#include "optimizer/build/coercion.h"
#include "optimizer/build/native_builder.h"

namespace sextant::sql {

// Coercion for a native query, which goes back to its own engine. The engine converts operands
// implicitly, so no cast is ever written in the SQL. But a plan needs operands of one DataType, and
// rules need to know what a comparison proves. So an operand is wrapped in one of two ways:
//
//   a Cast        where both sides compare exactly, as an integer does with a bigint
//   a conversion  otherwise, as for a bigint with a double, or for text under two collations
//
// A conversion is a native call, so no rule sees the column within it. Its equality is Unknown, so
// no rule adds a grouping on it or carries a predicate across it. It can still be a join key.
class NativeCoercion final : public Coercion {
 public:
  // `own` gives the conversions that estimates assume.
  NativeCoercion(ExprFactory& exprs, NativeBuilder& natives, Coercion& own)
      : Coercion(exprs, {.reals = CoercionRules::Reals::Never}), natives_(natives), own_(own) {}

  const Expr* assign(const Expr* expr, DataType type, std::string_view target) override;
  void unify(std::span<const Expr*> operands, std::string_view place) override;
  const EngineType* united_type(ExprList operands) override;
  const Expr* compare(Comparison op, const Expr* left, const Expr* right) override;
  const Expr* in_list(ExprVector value_then_candidates) override;
  const Expr* case_when(ExprVector branches_then_default) override;
  const Expr* coalesce(ExprVector args) override;
  // Wraps a literal whose type the engine will take from its context, as in a UNION or an INSERT.
  const Expr* left_untyped(const Expr* literal, DataType type = kString);
  // Makes a parameter that the engine's driver will bind to `value`. Only estimates may use the
  // value.
  const Expr* bound_parameter(std::string_view written, const Value& value);

 private:
  void conform(std::span<const Expr*> operands, bool equates);
  ExprVector as_estimated(ExprList operands);
  const Expr* conformed_constant(const Expr* constant, const Expr* estimated, DataType type,
                                 bool is_beside_plain);
  const EngineType* own_type(const Expr* expr);
  const EngineType* untyped();
  const EngineType* typed_choice(ExprList results);

  NativeBuilder& natives_;
  Coercion& own_;
};

}  // namespace sextant::sql
