#include "optimizer/ir/engine_conditions.h"

#include <algorithm>
#include <array>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/expr_tools.h"

namespace sextant {
namespace {

// Any value of the type, to stand in for NULL.
Value stand_in(DataType type) {
  if (type.is_point_in_time()) return Value::integer(type, 0);
  return Value::parse(type, type == kTime ? "00:00" : "0");
}

}  // namespace

bool has_limited_domain(const Expr* expr) {
  if (!expr->can_fail) return false;
  expr = expr->approximation();
  if (std::ranges::any_of(expr->args, has_limited_domain)) return true;
  if (expr->kind == ExprKind::Cast) return expr->args[0]->type == kString;
  const ScalarFunction* function = expr->function;
  return function != nullptr && function != &builtin::kAdd && function != &builtin::kSubtract &&
         function != &builtin::kMultiply;
}

ExprVector guarded_conjuncts(ExprFactory& exprs, ExprList conditions) {
  ExprVector terms;
  for (size_t i = 0; i < conditions.size(); ++i) {
    const Expr* term = conditions[i];
    ExprVector guards;
    for (size_t j = 0; j < conditions.size() && has_limited_domain(term); ++j) {
      const Expr* other = conditions[j];
      if ((j < i || !other->can_fail) && !other->is_volatile() &&
          other->columns.intersects(term->columns) && term->columns.contains(other->columns)) {
        guards.push_back(other);
      }
    }
    terms.push_back(guards.empty() ? term
                                   : exprs.case_when(std::array{exprs.conjunction(guards), term,
                                                                exprs.boolean(false)}));
  }
  return terms;
}

ExprVector guarded_operands(ExprFactory& exprs, const Expr* connective) {
  const bool is_and = connective->kind == ExprKind::And;
  const Expr* settling = exprs.boolean(!is_and);
  ExprVector operands(connective->args.begin(), connective->args.end());
  for (const Expr*& operand : operands) {
    if (!has_limited_domain(operand)) continue;
    ExprVector guards;
    for (const Expr* other : connective->args) {
      if (other->columns.intersects(operand->columns) && !other->is_volatile() &&
          !has_limited_domain(other)) {
        guards.push_back(other);
      }
    }
    if (guards.empty()) continue;
    const Expr* guard = is_and ? exprs.conjunction(guards) : exprs.disjunction(guards);
    operand = exprs.case_when(
        std::array{exprs.compare(Comparison::Distinct, guard, settling), operand, settling});
  }
  return operands;
}

ExprVector with_strict_keys(ExprFactory& exprs, ExprList conditions, const ColumnSet& right) {
  ExprVector strict;
  for (const Expr* condition : conditions) {
    const std::optional<JoinKey> key = as_join_key(condition, right);
    if (!key || !key->nulls_match || key->left->type == kOpaque ||
        !is_plain(key->left->engine_type) || !is_plain(key->right->engine_type)) {
      strict.push_back(condition);
      continue;
    }
    const Expr* filler = exprs.literal(stand_in(key->left->type));
    strict.push_back(exprs.compare(Comparison::Equal, exprs.coalesce(std::array{key->left, filler}),
                                   exprs.coalesce(std::array{key->right, filler})));
    strict.push_back(
        exprs.compare(Comparison::Equal, exprs.is_null(key->left), exprs.is_null(key->right)));
  }
  return strict;
}

}  // namespace sextant
