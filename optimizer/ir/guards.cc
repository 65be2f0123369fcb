#include "optimizer/ir/guards.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace sextant {
namespace {

// A column that is used under two guards gets their common prefix, followed by an OR of the two
// remainders. If a remainder has more terms than this, the OR is left out.
constexpr size_t kMaxAlternativeTerms = 256;

const Expr* is_not_true(ExprFactory& exprs, const Expr* condition) {
  if (condition->kind == ExprKind::Compare && !is_strict(condition->comparison)) {
    return exprs.compare(negated(condition->comparison), condition->args[0], condition->args[1]);
  }
  return exprs.compare(Comparison::Distinct, condition, exprs.boolean(true));
}

bool fits_in_alternative(ExprList guard) {
  size_t terms = 0;
  return std::ranges::all_of(guard, [&](const Expr* condition) {
    return (terms += condition->size) <= kMaxAlternativeTerms;
  });
}

// Whether `whole` has all the conditions of `part`, in the same order. Every row that passes
// `whole` then passes `part`.
bool is_part_of(ExprList part, ExprList whole) {
  for (const Expr* condition : whole) {
    if (!part.empty() && part.front() == condition) part = part.subspan(1);
  }
  return part.empty();
}

}  // namespace

// If a condition after the first can fail, the result is a CASE. An AND would not protect it, since
// AND goes on to the next condition after one that is NULL.
const Expr* as_condition(ExprFactory& exprs, ExprList guard) {
  if (std::ranges::none_of(guard | std::views::drop(1), &Expr::can_fail))
    return exprs.conjunction(guard);
  ExprVector branches;
  for (const Expr* condition : guard.first(guard.size() - 1))
    branches.insert(branches.end(), {is_not_true(exprs, condition), exprs.boolean(false)});
  branches.push_back(guard.back());
  return exprs.case_when(branches);
}

const Expr* guarded(ExprFactory& exprs, ExprList guard, const Expr* expr) {
  if (guard.empty()) return expr;
  const Expr* condition = as_condition(exprs, guard);
  if (is_guarded(expr) && expr->args[0] == condition) return expr;
  return exprs.case_when(std::array{condition, expr, exprs.null(expr->type)});
}

ExprVector weakened(ExprList guard, ExprMapper map) {
  ExprVector kept;
  bool is_whole = true;
  for (const Expr* condition : guard) {
    const Expr* mapped = map(condition);
    if (mapped != nullptr && (is_whole || !mapped->can_fail)) {
      kept.push_back(mapped);
    } else {
      is_whole = false;
    }
  }
  return kept;
}

void ColumnGuards::read(const Expr* expr, ExprList guard) {
  if (!expr->columns.intersects(tracked_)) return;
  ExprVector path(guard.begin(), guard.end());
  walk(expr, path);
}

void ColumnGuards::read_on_every_row(const ColumnSet& columns) {
  for (const ColumnId column : (columns & tracked_)) guards_[column].clear();
}

void ColumnGuards::weaken(const ColumnSet& columns, ExprMapper map) {
  for (const ColumnId column : (columns & tracked_)) {
    if (const auto found = guards_.find(column); found != guards_.end())
      found->second = weakened(found->second, map);
  }
}

ExprVector ColumnGuards::guard_of(const ColumnSet& columns) const {
  std::optional<ExprVector> guard;
  for (const ColumnId column : columns) {
    if (const auto found = guards_.find(column); found != guards_.end())
      guard = guard ? either(*guard, found->second) : found->second;
  }
  if (!guard) return {};
  return weakened(*guard, [](const Expr* each) { return each->is_volatile() ? nullptr : each; });
}

void ColumnGuards::walk(const Expr* expr, ExprVector& path) {
  if (!expr->columns.intersects(tracked_)) return;
  if (expr->is_column()) {
    const auto [entry, is_first_use] = guards_.try_emplace(expr->column, path);
    if (is_first_use || is_part_of(entry->second, path)) return;
    // A column's guard cannot depend on the column's own value. That would happen for the second x
    // in CASE WHEN x = 1 THEN NULL ELSE x END, which is how NULLIF(x, 1) is bound.
    const ExprVector others = weakened(path, [&](const Expr* condition) {
      return condition->columns.contains(expr->column) ? nullptr : condition;
    });
    entry->second = either(entry->second, others);
    return;
  }
  const size_t length = path.size();
  const ExprList args = expr->args;
  for (size_t i = 0; i < args.size(); ++i) {
    walk(args[i], path);
    if (i + 1 == args.size()) break;
    const Expr* goes_on = goes_on_after(expr, args[i]);
    if (expr->kind == ExprKind::Case) {
      path.push_back(args[i]);
      walk(args[++i], path);
      path.pop_back();
    }
    if (goes_on != nullptr) path.push_back(goes_on);
  }
  path.resize(length);
}

// The condition under which the arguments after `arg` are evaluated, or nullptr if they always are.
const Expr* ColumnGuards::goes_on_after(const Expr* parent, const Expr* arg) {
  switch (parent->kind) {
    case ExprKind::Case:
    case ExprKind::Or: return is_not_true(exprs_, arg);
    case ExprKind::And: return exprs_.compare(Comparison::Distinct, arg, exprs_.boolean(false));
    case ExprKind::Coalesce: return exprs_.is_null(arg);
    default: return nullptr;
  }
}

ExprVector ColumnGuards::either(ExprList a, ExprList b) const {
  const auto [rest_of_a, rest_of_b] = std::ranges::mismatch(a, b);
  ExprVector guard(a.begin(), rest_of_a);
  a = {rest_of_a, a.end()};
  b = {rest_of_b, b.end()};
  if (!a.empty() && !b.empty() && fits_in_alternative(a) && fits_in_alternative(b)) {
    guard.push_back(
        exprs_.disjunction(std::array{as_condition(exprs_, a), as_condition(exprs_, b)}));
  }
  return guard;
}

}  // namespace sextant
