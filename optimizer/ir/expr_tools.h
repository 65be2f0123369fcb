#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <algorithm>
#include <optional>

#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/operators.h"

namespace sextant {

using ExprMapper = absl::FunctionRef<const Expr*(const Expr*)>;

// The same operation on the mapped arguments.
const Expr* map_args(ExprFactory& exprs, const Expr* expr, ExprMapper map);

// Replaces columns by expressions of the same type.
class Substitution {
 public:
  explicit Substitution(ExprFactory& exprs) : exprs_(exprs) {}
  Substitution(ExprFactory& exprs, std::span<const Assignment> assignments);
  Substitution(ExprFactory& exprs, ColumnList from, ColumnList to);

  void add(ColumnId column, const Expr* replacement);
  void add(ColumnId column, ColumnId replacement) { add(column, exprs_.column(replacement)); }
  // Like add, but also redirects earlier replacements: a column that was mapped to `column` is now
  // mapped to `replacement`.
  void supersede(ColumnId column, ColumnId replacement);
  const ColumnSet& replaced() const { return replaced_; }

  const Expr* operator()(const Expr* expr) const;
  // These two require that each column is left alone or is replaced by another column.
  ColumnId operator()(ColumnId column) const;
  ColumnSet operator()(const ColumnSet& columns) const;

 private:
  ExprFactory& exprs_;
  ColumnSet replaced_;
  absl::flat_hash_map<ColumnId, const Expr*> replacements_;
};

// The terms of an AND, or the expression alone. The list may point at the variable `expr`, which
// must therefore outlive it.
inline ExprList conjuncts_of(const Expr* const& expr) {
  return expr->kind == ExprKind::And ? expr->args : ExprList(&expr, 1);
}

inline const Expr* without_lossless_cast(const Expr* expr) {
  const bool lossless =
      expr->kind == ExprKind::Cast && is_lossless_cast(expr->args[0]->type, expr->type);
  return lossless ? expr->args[0] : expr;
}

inline bool any_volatile(ExprList exprs) { return std::ranges::any_of(exprs, &Expr::is_volatile); }

// The condition as a join key, if it is `=` or IS NOT DISTINCT FROM, one side reads only columns of
// `right`, and the other side reads only other columns.
std::optional<JoinKey> as_join_key(const Expr* condition, const ColumnSet& right);

}  // namespace sextant
