#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>

#include "optimizer/functions/comparison.h"
#include "optimizer/functions/function.h"
#include "optimizer/functions/native_call.h"
#include "optimizer/ir/column_set.h"
#include "optimizer/types/value.h"

namespace sextant {

enum class ExprKind : uint8_t {
  Column,
  Literal,
  Parameter,  // $n without a value
  Call,
  Cast,     // converts its argument to `type`
  Compare,  // two arguments of one type
  InList,   // the tested value, then the candidates, all of one type
  IsNull,
  Not,
  And,
  Or,
  Case,      // condition, result, condition, result, ..., default; evaluates only what it needs
  Coalesce,  // evaluates only what it needs
};

struct Expr;
using ExprList = std::span<const Expr* const>;
using ExprVector = absl::InlinedVector<const Expr*, 8>;

// A scalar expression. It is immutable and interned by ExprFactory, so expressions are compared by
// their addresses. A volatile expression is not interned: two calls of random() stay distinct.
struct Expr {
  ExprKind kind = ExprKind::Literal;
  DataType type;
  Comparison comparison = Comparison::Equal;      // only for Compare
  Volatility volatility = Volatility::Immutable;  // a parameter is stable
  bool can_fail = false;
  uint16_t depth = 1;
  uint32_t size = 1;                         // nodes when written out as a tree
  uint32_t id = 0;                           // order of creation, for a repeatable sort order
  ColumnId column = kNoColumn;               // only for Column
  uint32_t parameter = 0;                    // only for Parameter; counts from 1
  const Value* value = nullptr;              // only for Literal
  const ScalarFunction* function = nullptr;  // only for Call
  const EngineType* engine_type = nullptr;   // may be null; `type` is Sextant's nearest to it
  const Expr* like = nullptr;                // see approximation()
  ExprList args;
  ColumnSet columns;
  size_t hash = 0;

  bool is_column() const { return kind == ExprKind::Column; }
  bool is_literal() const { return kind == ExprKind::Literal; }
  bool is_null() const { return is_literal() && value->is_null(); }
  bool is_true() const { return is_bool_literal() && value->as_bool(); }
  bool is_false() const { return is_bool_literal() && !value->as_bool(); }
  bool is_volatile() const { return volatility == Volatility::Volatile; }
  // Whether the expression has one value throughout the statement, even if that is not yet known.
  bool is_constant() const { return columns.empty() && !is_volatile(); }
  const NativeCall* native() const { return function != nullptr ? function->native : nullptr; }
  // The expression with each native call replaced by its nearest equivalent in Sextant's terms,
  // where it has one. The result has the same type, but its value may differ from the engine's. It
  // serves to estimate and describe the expression, and must not replace it in SQL for the engine.
  const Expr* approximation() const { return like != nullptr ? like : this; }
  bool is(Comparison op) const { return kind == ExprKind::Compare && comparison == op; }

 private:
  bool is_bool_literal() const { return is_literal() && type == kBool && !value->is_null(); }
};

inline const Expr* without_conversion(const Expr* expr) {
  while (expr->native() != nullptr && expr->native()->is_conversion()) expr = expr->args[0];
  return expr;
}

// Whether equal values of the expression are interchangeable. They are not if, like 1.0 and 1.00 in
// an engine's numeric type, they compare as equal and can still be told apart.
inline bool are_equals_alike(const Expr* expr) {
  return expr->engine_type != nullptr ? expr->engine_type->equality == Equality::Identical
                                      : are_equals_alike(expr->type);
}

inline ColumnSet columns_of(ExprList exprs) {
  ColumnSet columns;
  for (const Expr* expr : exprs) columns |= expr->columns;
  return columns;
}

}  // namespace sextant
