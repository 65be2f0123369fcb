// A condition commutes with the filters, projections and inner joins above it, and with the left
// input of any join but Full. `inner = outer` also commutes with a grouping, once `inner` is one of
// its keys: each outer row then meets just the groups that its own run would have made.

#include <algorithm>
#include <vector>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/unnesting.h"

namespace sextant {
namespace {

class ConditionLifter {
 public:
  ConditionLifter(PlanBuilder& builder, const ColumnSet& outer)
      : builder_(builder), outer_(outer) {}

  // The subtree without its correlated conditions, which are added to `lifted`; or nullptr.
  const LogicalNode* lift(const LogicalNode* node, ExprVector& lifted) {
    if (!is_correlated(node)) return node;
    if (const auto* filter = node->as<Filter>()) {
      const LogicalNode* input = lift(node->input(), lifted);
      return input != nullptr ? builder_.filter(input, split(filter->conjuncts, lifted)) : nullptr;
    }
    if (const auto* join = node->as<Join>()) return lift_from_join(node, *join, lifted);
    if (reads_outer(node)) return nullptr;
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
    if (!aggregate.grouping_sets.empty() || reads_outer(node)) return nullptr;
    ExprVector conditions;
    const LogicalNode* input = lift(node->input(), conditions);
    if (input == nullptr) return nullptr;

    ExprFactory& exprs = builder_.exprs();
    ColumnSet keys = aggregate.keys;
    std::vector<Assignment> computed_keys;
    for (const Expr* condition : conditions) {
      if (condition->is_volatile()) return nullptr;
      if (aggregate.keys.contains(condition->columns & input->columns)) {
        lifted.push_back(condition);
        continue;
      }
      const std::optional<JoinKey> key = as_join_key(condition, input->columns);
      if (!key) return nullptr;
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
    return builder_.join(join.kind, left, right, split(join.conditions, lifted), join.test,
                         join.mark);
  }

  PlanBuilder& builder_;
  const ColumnSet& outer_;
};

// Projections over an aggregation without keys give exactly one row for each outer row, so the
// projections can as well run above the join.
const LogicalNode* unnest_scalar_aggregate(PlanBuilder& builder, const LogicalNode* left,
                                           const LogicalNode* right) {
  if (const auto* project = right->as<Project>()) {
    const LogicalNode* joined = unnest_scalar_aggregate(builder, left, right->input());
    return joined != nullptr ? builder.extend(joined, project->computed) : nullptr;
  }
  const auto* aggregate = right->as<Aggregate>();
  if (aggregate == nullptr || !aggregate->keys.empty()) return nullptr;
  const OuterJoinedCalls outer_joined(builder, aggregate->calls);
  ExprVector conditions;
  const LogicalNode* grouped = ConditionLifter(builder, left->columns)
                                   .lift_from_aggregate(right, outer_joined.calls, conditions);
  if (grouped == nullptr) return nullptr;
  return builder.extend(builder.join(JoinKind::Left, left, grouped, conditions),
                        outer_joined.repairs);
}

}  // namespace

const LogicalNode* unnest_directly(PlanBuilder& builder, const LogicalNode* node) {
  const auto& join = *node->as<Join>();
  const LogicalNode* left = node->left();
  const LogicalNode* right = node->right();
  if (emits_right(join.kind) && join.conditions.empty()) {
    if (const LogicalNode* plain = unnest_scalar_aggregate(builder, left, right)) return plain;
  }

  if (const auto* series = right->as<Series>();
      series != nullptr && right->inputs.empty() && join.kind == JoinKind::Inner) {
    return builder.filter(builder.make(*series, {left}), join.conditions);
  }
  // What a subquery selects matters to Semi, Anti and Mark only through their conditions.
  const auto* project = right->as<Project>();
  if (project != nullptr && !emits_right(join.kind) && !right->has_volatile) {
    const Substitution inlined(builder.exprs(), project->computed);
    const LogicalNode* peeled =
        map_exprs(builder, builder.make(join, {left, right->input()}), inlined);
    return is_dependent_join(peeled) ? unnest_directly(builder, peeled) : peeled;
  }

  ExprVector conditions;
  right = ConditionLifter(builder, left->columns).lift(right, conditions);
  if (right == nullptr) return nullptr;
  conditions.insert(conditions.end(), join.conditions.begin(), join.conditions.end());
  return builder.join(join.kind, left, right, conditions, join.test, join.mark);
}

}  // namespace sextant
