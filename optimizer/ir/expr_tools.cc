#include "optimizer/ir/expr_tools.h"

#include "optimizer/ir/expr_memo.h"

namespace sextant {

const Expr* map_args(ExprFactory& exprs, const Expr* expr, ExprMapper map) {
  ExprVector args(expr->args.size());
  std::ranges::transform(expr->args, args.begin(), map);
  return exprs.with_args(expr, args);
}

Substitution::Substitution(ExprFactory& exprs, std::span<const Assignment> assignments)
    : exprs_(exprs) {
  for (const Assignment& assignment : assignments) add(assignment.column, assignment.expr);
}

Substitution::Substitution(ExprFactory& exprs, ColumnList from, ColumnList to) : exprs_(exprs) {
  for (size_t i = 0; i < from.size(); ++i) add(from[i], to[i]);
}

void Substitution::add(ColumnId column, const Expr* replacement) {
  replaced_.insert(column);
  replacements_[column] = replacement;
}

void Substitution::supersede(ColumnId column, ColumnId replacement) {
  for (auto& [replaced, expr] : replacements_) {
    if (expr->column == column) expr = exprs_.column(replacement);
  }
  add(column, replacement);
}

const Expr* Substitution::operator()(const Expr* expr) const {
  ExprMemo memo;
  const auto replace = [&](const auto& self, const Expr* part) -> const Expr* {
    if (!part->columns.intersects(replaced_)) return part;
    if (part->is_column()) return replacements_.at(part->column);
    return memo.get(part, [&] {
      return map_args(exprs_, part, [&](const Expr* arg) { return self(self, arg); });
    });
  };
  return replace(replace, expr);
}

ColumnId Substitution::operator()(ColumnId column) const {
  return replaced_.contains(column) ? replacements_.at(column)->column : column;
}

ColumnSet Substitution::operator()(const ColumnSet& columns) const {
  ColumnSet result = columns - replaced_;
  for (const ColumnId column : columns& replaced_) result.insert((*this)(column));
  return result;
}

std::optional<JoinKey> as_join_key(const Expr* condition, const ColumnSet& right) {
  const bool nulls_match = condition->is(Comparison::NotDistinct);
  if ((!nulls_match && !condition->is(Comparison::Equal)) || condition->is_volatile()) return {};
  const Expr* a = condition->args[0];
  const Expr* b = condition->args[1];
  if (a->columns.empty() || b->columns.empty()) return {};
  if (a->columns.intersects(right)) std::swap(a, b);
  if (a->columns.intersects(right) || !right.contains(b->columns)) return {};
  return JoinKey{a, b, nulls_match};
}

}  // namespace sextant
