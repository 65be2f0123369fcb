#include "optimizer/ir/nullability.h"

#include <algorithm>

namespace sextant {
namespace {

// The arguments in which the expression is strict: if any one of them is NULL, so is the result.
ExprList strict_args(const Expr* expr) {
  switch (expr->kind) {
    case ExprKind::Call: return expr->function->strict ? expr->args : ExprList{};
    case ExprKind::Compare: return is_strict(expr->comparison) ? expr->args : ExprList{};
    case ExprKind::InList: return expr->args.first(expr->args.size() > 1 ? 1 : 0);
    case ExprKind::Cast:
    case ExprKind::Not: return expr->args;
    default: return {};
  }
}

template <typename Predicate>
bool all_case_results(const Expr* expr, const Predicate& holds) {
  for (size_t i = 1; i < expr->args.size(); i += 2) {
    if (!holds(expr->args[i])) return false;
  }
  return holds(expr->args.back());
}

void add_strict_columns(const Expr* expr, ColumnSet& columns) {
  if (expr->is_column()) columns.insert(expr->column);
  for (const Expr* arg : strict_args(expr)) add_strict_columns(arg, columns);
}

// Returns x if the predicate is `x IS NOT NULL`, and otherwise nullptr.
const Expr* tested_for_a_value(const Expr* predicate) {
  const bool matches =
      predicate->kind == ExprKind::Not && predicate->args[0]->kind == ExprKind::IsNull;
  return matches ? predicate->args[0]->args[0] : nullptr;
}

}  // namespace

bool is_never_null(const Expr* expr, const ColumnSet& non_null) {
  const auto has_value = [&](const Expr* arg) { return is_never_null(arg, non_null); };
  switch (expr->kind) {
    case ExprKind::Column: return non_null.contains(expr->column);
    case ExprKind::Literal: return !expr->is_null();
    case ExprKind::Parameter: return false;
    case ExprKind::IsNull: return true;
    case ExprKind::Coalesce: return std::ranges::any_of(expr->args, has_value);
    case ExprKind::Case: return all_case_results(expr, has_value);
    case ExprKind::Compare:
      return !is_strict(expr->comparison) || std::ranges::all_of(expr->args, has_value);
    case ExprKind::Call:
      return !expr->function->creates_null && std::ranges::all_of(expr->args, has_value);
    case ExprKind::Cast:
    case ExprKind::InList:
    case ExprKind::Not:
    case ExprKind::And:
    case ExprKind::Or: break;
  }
  return std::ranges::all_of(expr->args, has_value);
}

bool is_null_with(const Expr* expr, const ColumnSet& nulls) {
  if (!expr->columns.intersects(nulls)) return expr->is_null();
  const auto is_null = [&](const Expr* arg) { return is_null_with(arg, nulls); };
  switch (expr->kind) {
    case ExprKind::Column: return true;
    case ExprKind::Case: return all_case_results(expr, is_null);
    case ExprKind::And:
    case ExprKind::Or:
    case ExprKind::Coalesce: return std::ranges::all_of(expr->args, is_null);
    default: return std::ranges::any_of(strict_args(expr), is_null);
  }
}

bool rejects_nulls(const Expr* predicate, const ColumnSet& nulls) {
  if (!predicate->columns.intersects(nulls)) return false;
  const auto rejects = [&](const Expr* term) { return rejects_nulls(term, nulls); };
  if (predicate->kind == ExprKind::And) return std::ranges::any_of(predicate->args, rejects);
  if (predicate->kind == ExprKind::Or) return std::ranges::all_of(predicate->args, rejects);
  const Expr* tested = tested_for_a_value(predicate);
  return is_null_with(tested != nullptr ? tested : predicate, nulls);
}

ColumnSet columns_proved_non_null(const Expr* predicate) {
  ColumnSet columns;
  if (predicate->kind == ExprKind::And) {
    for (const Expr* term : predicate->args) columns |= columns_proved_non_null(term);
  } else if (predicate->kind == ExprKind::Or) {
    columns = predicate->columns;
    for (const Expr* term : predicate->args) {
      if (!columns.empty()) columns &= columns_proved_non_null(term);
    }
  } else {
    const Expr* tested = tested_for_a_value(predicate);
    add_strict_columns(tested != nullptr ? tested : predicate, columns);
  }
  return columns;
}

}  // namespace sextant
