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
  Cast,     // of its argument to `type`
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

// Immutable and interned by ExprFactory: two expressions are equal when their addresses are.
struct Expr {
  ExprKind kind = ExprKind::Literal;
  DataType type;
  Comparison comparison = Comparison::Equal;      // of Compare
  Volatility volatility = Volatility::Immutable;  // a parameter is stable
  bool can_fail = false;
  uint16_t depth = 1;
  uint32_t size = 1;                         // nodes when written out as a tree
  uint32_t id = 0;                           // in order of creation: orders without addresses
  ColumnId column = kNoColumn;               // of Column
  uint32_t parameter = 0;                    // of Parameter, from 1
  const Value* value = nullptr;              // of Literal
  const ScalarFunction* function = nullptr;  // of Call
  const EngineType* engine_type = nullptr;   // if `type` is only the nearest that Sextant has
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
  // One value throughout the statement, known or not.
  bool is_constant() const { return columns.empty() && !is_volatile(); }
  const NativeCall* native() const { return function != nullptr ? function->native : nullptr; }
  // With each native call replaced by what it is like, if anything. It has the same type, and is
  // for estimates alone.
  const Expr* approximation() const { return like != nullptr ? like : this; }
  bool is(Comparison op) const { return kind == ExprKind::Compare && comparison == op; }

 private:
  bool is_bool_literal() const { return is_literal() && type == kBool && !value->is_null(); }
};

inline const Expr* without_conversion(const Expr* expr) {
  while (expr->native() != nullptr && expr->native()->is_conversion()) expr = expr->args[0];
  return expr;
}

// Whether one of two equal values of the expression can stand for the other.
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
