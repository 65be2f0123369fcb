// Unnests a subquery by lifting its correlated conditions into the join. A condition commutes with
// the filters, projections and inner joins above it, and with the left input of any join but Full.
// `inner = outer` also commutes with a grouping, once `inner` is one of its keys: each outer row
// then meets just the groups that the subquery would have made for it.
//
// An operator that a condition has been lifted over sees every inner row, and sees it only once. So
// no condition is lifted over an operator that can fail, or out of a subquery with a volatile call,
// which must be evaluated anew for each outer row.
//
//   Before: SELECT (SELECT max(x) FROM b WHERE b.k = a.k) FROM a
//   After:  SELECT m FROM a LEFT JOIN (SELECT k, max(x) AS m FROM b GROUP BY k) s ON s.k = a.k

#include <algorithm>
#include <vector>

#include "optimizer/ir/guards.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/subquery_effects.h"
#include "optimizer/rewrite/unnesting.h"

namespace sextant {
namespace {

class ConditionLifter {
 public:
  ConditionLifter(PlanBuilder& builder, const ColumnSet& outer)
      : builder_(builder), outer_(outer) {}

  // Returns the subtree without its correlated conditions, and adds those to `lifted`. Returns
  // nullptr if one cannot be lifted.
  const LogicalNode* lift(const LogicalNode* node, ExprVector& lifted) {
    if (!is_correlated(node)) return node;
    if (const auto* filter = node->as<Filter>()) {
      const LogicalNode* input = lift(node->input(), lifted);
      if (input == nullptr) return nullptr;
      const ExprVector local = split(filter->conjuncts, lifted);
      if (is_correlated(node->input()) && std::ranges::any_of(local, &Expr::can_fail))
        return nullptr;
      return builder_.filter(input, local);
    }
    if (const auto* join = node->as<Join>()) return lift_from_join(node, *join, lifted);
    if (reads_outer(node) || has_failing_expr(node)) return nullptr;
    if (const auto* project = node->as<Project>()) {
      const LogicalNode* input = lift(node->input(), lifted);
      if (input == nullptr) return nullptr;
      return builder_.project(input, project->kept | (columns_of(lifted) & input->columns),
                              project->computed);
    }
    const auto* aggregate = node->as<Aggregate>();
    if (aggregate == nullptr || aggregate->keys.empty()) return nullptr;
    return lift_from_aggregate(node, aggregate->calls, lifted);
  }

  const LogicalNode* lift_from_aggregate(const LogicalNode* node,
                                         std::span<const AggregateCall> calls, ExprVector& lifted) {
    const auto& aggregate = *node->as<Aggregate>();
    if (!aggregate.grouping_sets.empty() || reads_outer(node) || has_failing_expr(node))
      return nullptr;
    ExprVector conditions;
    const LogicalNode* input = lift(node->input(), conditions);
    if (input == nullptr) return nullptr;

    ExprFactory& exprs = builder_.exprs();
    ColumnSet keys = aggregate.keys;
    std::vector<Assignment> computed_keys;
    for (const Expr* condition : conditions) {
      if (condition->is_volatile()) return nullptr;
      const ColumnSet read = condition->columns & input->columns;
      const auto is_alike = [&](ColumnId column) { return are_equals_alike(exprs.column(column)); };
      if (aggregate.keys.contains(read) &&
          (!exprs.is_native() || std::ranges::all_of(read, is_alike))) {
        lifted.push_back(condition);
        continue;
      }
      const std::optional<JoinKey> key = as_join_key(condition, input->columns);
      if (!key || !can_group(key->right->engine_type)) return nullptr;
      const Expr* inner = key->right;
      if (!inner->is_column()) {
        inner = exprs.column(computed_keys.emplace_back(builder_.assign(inner)).column);
      }
      keys.insert(inner->column);
      lifted.push_back(exprs.compare(condition->comparison, key->left, inner));
    }
    // Without a key the aggregation would give its one row to outer rows that match nothing.
    if (keys.empty()) return nullptr;
    return builder_.aggregate(builder_.extend(input, computed_keys), std::move(keys), calls);
  }

 private:
  bool is_correlated(const LogicalNode* node) const {
    return node->outer_columns.intersects(outer_);
  }
  bool reads_outer(const LogicalNode* node) const {
    return columns_read(node->op).intersects(outer_);
  }

  ExprVector split(ExprList conditions, ExprVector& lifted) const {
    ExprVector local;
    for (const Expr* condition : conditions) {
      (condition->columns.intersects(outer_) ? lifted : local).push_back(condition);
    }
    return local;
  }

  const LogicalNode* lift_from_join(const LogicalNode* node, const Join& join, ExprVector& lifted) {
    const bool is_inner = join.kind == JoinKind::Inner && !is_dependent_join(node);
    if (!is_inner &&
        (join.kind == JoinKind::Full || reads_outer(node) || is_correlated(node->right()))) {
      return nullptr;
    }
    const LogicalNode* left = lift(node->left(), lifted);
    const LogicalNode* right = lift(node->right(), lifted);
    if (left == nullptr || right == nullptr) return nullptr;
    const LogicalNode* plain =
        builder_.join(join.kind, left, right, split(join.conditions, lifted), join.test, join.mark);
    const bool sees_more_rows = is_correlated(node->left()) || is_correlated(node->right());
    const bool fails = has_failing_expr(plain) || may_match_twice(builder_, plain) ||
                       (is_dependent_join(plain) && can_fail(builder_, right));
    return sees_more_rows && fails ? nullptr : plain;
  }

  PlanBuilder& builder_;
  const ColumnSet& outer_;
};

// Unnests a subquery that gives exactly one row for each outer row: projections over an aggregation
// without keys, or over no table. The projections are moved above the join.
class SingleRowUnnester {
 public:
  SingleRowUnnester(PlanBuilder& builder, const LogicalNode* left)
      : builder_(builder), exprs_(builder.exprs()), left_(left) {}

  // Returns nullptr for a subquery of any other shape.
  const LogicalNode* unnest(const LogicalNode* right) {
    if (const auto* project = right->as<Project>()) {
      const LogicalNode* joined = unnest(right->input());
      if (joined == nullptr) return nullptr;
      std::vector<Assignment> computed(project->computed.begin(), project->computed.end());
      for (auto& [column, expr] : computed) {
        if (expr->can_fail && has_failing_expr(right)) expr = guarded(exprs_, is_joined_, expr);
      }
      return builder_.extend(joined, computed);
    }
    if (const auto* values = right->as<Values>())
      return values->row_count == 1 && values->columns.empty() ? left_ : nullptr;
    const auto* aggregate = right->as<Aggregate>();
    if (aggregate == nullptr || !aggregate->keys.empty() || draws_in_each_run(right))
      return nullptr;
    return join_groups(right, OuterJoinedCalls(builder_, aggregate->calls));
  }

 private:
  const LogicalNode* join_groups(const LogicalNode* right, const OuterJoinedCalls& outer_joined) {
    ExprVector conditions;
    const LogicalNode* groups = ConditionLifter(builder_, left_->columns)
                                    .lift_from_aggregate(right, outer_joined.calls, conditions);
    if (groups == nullptr) return nullptr;
    const Expr* key = exprs_.column(groups->as<Aggregate>()->keys.front());
    is_joined_ = {
        exprs_.disjunction(std::array{exprs_.is_null(key), exprs_.conjunction(conditions)})};
    return builder_.extend(builder_.join(JoinKind::Left, left_, groups, conditions),
                           outer_joined.repairs);
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const LogicalNode* left_;
  // A guard that is true on every joined row, but reads both inputs. It keeps a filter on, say,
  // sum(a) / sum(b) above the join, where it cannot fail on a group that no outer row asks for.
  ExprVector is_joined_;
};

// Whether a projection at the top of the join's right input gives the same values if it is moved
// above the join.
bool commutes_with(const Join& join, const LogicalNode* projection) {
  const ColumnSet& padded = projection->input()->columns;
  const auto stays_null = [&](const Assignment& assignment) {
    const Expr* expr = assignment.expr;
    return is_null_with(expr, padded) &&
           (!expr->can_fail || (is_guarded(expr) && rejects_nulls(expr->args[0], padded)));
  };
  return !columns_of(join.conditions).intersects(columns_defined(projection)) &&
         (join.kind == JoinKind::Inner ||
          std::ranges::all_of(projection->as<Project>()->computed, stays_null));
}

size_t terms_of(const LogicalNode* node) {
  size_t terms = 0;
  for_each_expr(node->op, [&](const Expr* expr) { terms += expr->size; });
  return terms;
}

const LogicalNode* unnest_if_dependent(PlanBuilder& builder, const LogicalNode* join) {
  return is_dependent_join(join) ? unnest_directly(builder, join) : join;
}

}  // namespace

const LogicalNode* unnest_directly(PlanBuilder& builder, const LogicalNode* node) {
  const auto& join = *node->as<Join>();
  const LogicalNode* left = node->left();
  const LogicalNode* right = node->right();
  if (emits_right(join.kind) && join.conditions.empty()) {
    if (const LogicalNode* plain = SingleRowUnnester(builder, left).unnest(right)) return plain;
  }

  if (const auto* series = right->as<Series>();
      series != nullptr && right->inputs.empty() && join.kind == JoinKind::Inner) {
    return builder.filter(builder.make(*series, {left}), join.conditions);
  }
  if (const auto* function = right->as<TableFunction>();
      function != nullptr && right->inputs.empty() && join.kind == JoinKind::Inner) {
    return builder.filter(builder.make(*function, {left}), join.conditions);
  }
  if (draws_in_each_run(right)) return nullptr;

  // A Semi, Anti or Mark join uses the subquery's select list only in its conditions and its test,
  // so the projection can be inlined into those.
  const auto* project = right->as<Project>();
  if (project != nullptr && !emits_right(join.kind)) {
    const Substitution inlined(builder.exprs(), project->computed);
    const LogicalNode* peeled =
        map_exprs(builder, builder.make(join, {left, right->input()}), inlined);
    // Inlining a chain of projections that each read a column twice would grow exponentially.
    constexpr size_t kFreeTerms = 256;
    if (terms_of(peeled) <= std::max(kFreeTerms, terms_of(node) + terms_of(right)))
      return unnest_if_dependent(builder, peeled);
  }
  // A projection that can fail is moved above the join, where it runs only on the rows that match.
  if (project != nullptr && emits_right(join.kind) && has_failing_expr(right) &&
      commutes_with(join, right)) {
    const LogicalNode* plain =
        unnest_if_dependent(builder, builder.make(join, {left, right->input()}));
    return plain != nullptr ? builder.extend(plain, project->computed) : nullptr;
  }

  ExprVector conditions;
  right = ConditionLifter(builder, left->columns).lift(right, conditions);
  if (right == nullptr) return nullptr;
  conditions.insert(conditions.end(), join.conditions.begin(), join.conditions.end());
  return builder.join(join.kind, left, right, conditions, join.test, join.mark);
}

}  // namespace sextant
