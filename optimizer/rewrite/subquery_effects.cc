#include "optimizer/rewrite/subquery_effects.h"

#include <algorithm>
#include <cmath>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/functions/registry.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/properties.h"
#include "optimizer/types/decimal.h"
#include "optimizer/types/ordering.h"

namespace sextant {
namespace {

// Whether each run of a correlated subquery gives at most one row. With `WHERE r.id = outer.x`, it
// does if id is a key of r.
bool has_at_most_one_row_a_run(PlanBuilder& builder, const LogicalNode* subquery) {
  while (subquery->as<Project>() != nullptr) subquery = subquery->input();
  const auto* filter = subquery->as<Filter>();
  return filter != nullptr && matches_at_most_once(builder, subquery->input(), filter->conjuncts);
}

bool is_count(const Expr* expr, const Aggregate& aggregate) {
  const auto call = std::ranges::find(aggregate.calls, expr->column, &AggregateCall::column);
  return call != aggregate.calls.end() && call->function->trait == AggregateTrait::Count;
}

// Whether an expression over the aggregate's results can fail other than by outgrowing 38 digits.
bool fails_on_results(const Expr* expr, const Aggregate& aggregate) {
  if (!expr->can_fail) return false;
  expr = expr->approximation();
  const ExprList args = expr->args;
  const bool adds = expr->function == &builtin::kAdd || expr->function == &builtin::kSubtract;
  const auto is_small = [&](const Expr* arg) {
    return is_count(arg, aggregate) ||
           (arg->is_literal() && std::abs(arg->value->to_double()) <= INT32_MAX);
  };
  if (adds && expr->type == kInt64 && std::ranges::all_of(args, is_small)) return false;
  const bool only_overflows = adds || expr->function == &builtin::kMultiply ||
                              (expr->kind == ExprKind::Cast && args[0]->type.id == TypeId::Decimal);
  return !only_overflows || expr->type.id != TypeId::Decimal ||
         expr->type.precision < kMaxDecimalDigits ||
         std::ranges::any_of(
             args, [&](const Expr* arg) { return fails_on_results(arg, aggregate); });
}

}  // namespace

bool joins_expression_subquery(const LogicalNode* node) {
  const auto* join = node->as<Join>();
  return join != nullptr && (join->kind == JoinKind::Single || join->kind == JoinKind::Mark);
}

ColumnSet subquery_outputs(const LogicalNode* join) {
  return join->columns - join->left()->columns;
}

bool may_match_twice(PlanBuilder& builder, const LogicalNode* node) {
  const auto* join = node->as<Join>();
  return join != nullptr && join->kind == JoinKind::Single &&
         !matches_at_most_once(builder, node->right(), join->conditions) &&
         !has_at_most_one_row_a_run(builder, node->right());
}

bool may_step_by_zero(const LogicalNode* node) {
  const auto* series = node->as<Series>();
  if (series == nullptr || series->step->is_null()) return false;
  if (!series->step->is_literal()) return true;
  const Value& step = *series->step->value;
  return step.type() == kInterval ? length_in_micros(step.as_interval()) == 0
                                  : step.to_double() == 0;
}

bool has_failing_expr(const LogicalNode* node) {
  const auto* aggregate = node->as<Project>() != nullptr ? node->input()->as<Aggregate>() : nullptr;
  bool fails = may_step_by_zero(node);
  for_each_expr(node->op, [&](const Expr* expr) {
    fails = fails || (aggregate != nullptr ? fails_on_results(expr, *aggregate) : expr->can_fail);
  });
  return fails;
}

bool can_fail(PlanBuilder& builder, const LogicalNode* root) {
  return has_failing_expr(root) || may_match_twice(builder, root) ||
         std::ranges::any_of(root->inputs,
                             [&](const LogicalNode* input) { return can_fail(builder, input); });
}

bool joins_failing_subquery(PlanBuilder& builder, const LogicalNode* node) {
  if (!joins_expression_subquery(node))
    return is_dependent_join(node) && can_fail(builder, node->right());
  return has_failing_expr(node) || may_match_twice(builder, node) ||
         can_fail(builder, node->right());
}

bool runs_subquery_once(const LogicalNode* node) {
  return joins_expression_subquery(node) && node->right()->outer_columns.empty();
}

bool draws_in_each_run(const LogicalNode* root) {
  // A recursion is never correlated, and runs once.
  if (!root->has_volatile || root->as<Recursion>() != nullptr) return false;
  bool draws = false;
  for_each_expr(root->op, [&](const Expr* expr) { draws |= expr->is_volatile(); });
  const LogicalInputs rerun = runs_subquery_once(root) ? root->inputs.first(1) : root->inputs;
  return draws || std::ranges::any_of(rerun, draws_in_each_run);
}

bool engine_mistakes_subqueries(const PlanContext& context) {
  return context.builder.exprs().is_native() &&
         dialect_of(context.settings.dialect).target()->forms().mistakes_subqueries;
}

}  // namespace sextant
