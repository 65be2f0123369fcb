// A subquery in an expression is bound as a join below that expression, so it would run for every
// row, even for those that never reach its branch. This step walks down from the root, finds the
// guard under which the subquery's value is used (see ir/guards.h), and makes that guard a
// condition of the join. In the example, a row whose `a` is not NULL can no longer fail by matching
// two rows of t.
//
//   Before: SELECT coalesce(a, (SELECT b FROM t WHERE t.k = s.k)) FROM s
//   After:  SELECT coalesce(a, b)
//           FROM s SINGLE JOIN LATERAL (SELECT b FROM t WHERE t.k = s.k) ON a IS NULL
//
// Rows that do not pass the guard get NULL, which nothing reads. A projection between the join and
// the reader could fail on that NULL, so its expression is wrapped in a CASE with its own guard.
// The same is done to a volatile operand that can fail, if the binder has moved it out of its
// branch into a column.

#include <algorithm>
#include <vector>

#include "optimizer/ir/guards.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/inlining.h"
#include "optimizer/rewrite/spare_rows.h"
#include "optimizer/rewrite/subquery_effects.h"

namespace sextant {
namespace {

// Rewrites a subquery so that whatever can fail in it is evaluated only where `gate` is true. The
// gate is a boolean column of the outer row, which says whether the row reaches the subquery's
// branch.
class SubqueryGate {
 public:
  SubqueryGate(PlanBuilder& builder, const Expr* gate, const LogicalNode* subquery)
      : builder_(builder), gate_(gate), is_correlated_(!subquery->outer_columns.empty()) {}

  const LogicalNode* close(const LogicalNode* node) {
    // In a correlated subquery, a gate on an uncorrelated part would repeat it for each outer
    // value.
    if ((is_correlated_ && node->outer_columns.empty()) || node->as<Recursion>() != nullptr)
      return node;
    const bool matches_twice = may_match_twice(builder_, node);
    node = map_inputs(builder_, node, [this](const LogicalNode* input) { return close(input); });
    if (matches_twice) {
      ExprVector conditions{gate_};
      std::ranges::copy(node->as<Join>()->conditions, std::back_inserter(conditions));
      node = builder_.join(JoinKind::Single, node->left(), node->right(), conditions);
    }
    if (may_step_by_zero(node)) {
      Series series = *node->as<Series>();
      series.step = guarded(builder_.exprs(), {&gate_, 1}, series.step);
      node = builder_.make(series, node->inputs);
    }
    if (!has_failing_expr(node) || node->as<Limit>() != nullptr) return node;
    if (node->as<Aggregate>() != nullptr || node->as<Window>() != nullptr ||
        node->as<TableFunction>() != nullptr) {
      const LogicalNode* input = node->inputs.empty() ? builder_.single_row() : node->input();
      return builder_.make(node->op, {builder_.filter(input, {&gate_, 1})});
    }
    return map_exprs(builder_, node, [&](const Expr* expr) { return gated(expr, node); });
  }

 private:
  // An equality that joins two relations must stay one that can be hashed.
  const Expr* gated(const Expr* expr, const LogicalNode* node) {
    ExprFactory& exprs = builder_.exprs();
    if (!expr->can_fail) return expr;
    const bool has_conditions = node->as<Filter>() != nullptr || node->as<Join>() != nullptr;
    if (!has_conditions || !as_join_key(expr, node->inputs.back()->columns))
      return guarded(exprs, {&gate_, 1}, expr);
    return map_args(exprs, expr, [&](const Expr* side) {
      const bool is_outer = node->outer_columns.contains(side->columns);
      return side->can_fail && is_outer ? guarded(exprs, {&gate_, 1}, side) : side;
    });
  }

  PlanBuilder& builder_;
  const Expr* gate_;
  bool is_correlated_;
};

// Adds the columns whose computation may fail, and so should be skipped where they are not used:
// the results of subqueries and of volatile expressions that can fail, and whatever reads those.
void find_risky_columns(PlanBuilder& builder, const LogicalNode* node, ColumnSet& risky) {
  for (const LogicalNode* input : node->inputs) find_risky_columns(builder, input, risky);
  if (const auto* project = node->as<Project>()) {
    for (const auto& [column, expr] : project->computed) {
      if (expr->columns.intersects(risky) || (expr->is_volatile() && expr->can_fail))
        risky.insert(column);
    }
  } else if (joins_expression_subquery(node) &&
             (columns_read(node->op).intersects(risky) || joins_failing_subquery(builder, node))) {
    risky |= subquery_outputs(node);
  }
}

class BranchGuarder {
 public:
  BranchGuarder(PlanBuilder& builder, ColumnSet risky, const ColumnSet& shown)
      : builder_(builder), exprs_(builder.exprs()), uses_(exprs_, std::move(risky)) {
    uses_.read_on_every_row(shown);
  }

  // Must be called after every operator that reads the node's columns has been visited. `outer`
  // holds the columns of enclosing queries that the node may read.
  const LogicalNode* visit(const LogicalNode* node, const ColumnSet& outer) {
    if (const auto* project = node->as<Project>()) {
      node = guard_assignments(node, *project, outer);
    } else if (joins_expression_subquery(node)) {
      return guard_subquery(node, outer);
    } else {
      note_reads(node);
    }
    if (node->as<Join>() != nullptr) return visit_join_inputs(node, outer);
    const ColumnSet visible = node->as<Recursion>() != nullptr ? ColumnSet{} : outer;
    return map_inputs(builder_, node,
                      [&](const LogicalNode* input) { return visit(input, visible); });
  }

 private:
  const LogicalNode* visit_join_inputs(const LogicalNode* node, const ColumnSet& outer) {
    const LogicalNode* right = visit_right_input(node, outer);
    return builder_.with_inputs(node, std::array{visit(node->left(), outer), right});
  }

  const LogicalNode* visit_right_input(const LogicalNode* node, const ColumnSet& outer) {
    const LogicalNode* right = node->right();
    if (!joins_expression_subquery(node) && !is_dependent_join(node)) return visit(right, outer);
    uses_.read_on_every_row(right->columns | right->outer_columns);
    return visit(right, right->outer_columns);
  }

  ExprVector guard_over(const ColumnSet& columns, const ColumnSet& visible) const {
    return weakened(uses_.guard_of(columns), [&](const Expr* condition) {
      return visible.contains(condition->columns) ? condition : nullptr;
    });
  }

  const LogicalNode* guard_assignments(const LogicalNode* node, const Project& project,
                                       const ColumnSet& outer) {
    if (!node->columns.intersects(uses_.tracked())) return node;
    const Substitution definitions(exprs_, project.computed);
    uses_.weaken(node->columns, [&](const Expr* condition) {
      return can_inline(condition, definitions) ? definitions(condition) : nullptr;
    });
    const ColumnSet visible = node->input()->columns | outer;
    std::vector<Assignment> computed(project.computed.begin(), project.computed.end());
    bool changed = false;
    for (auto& [column, expr] : computed) {
      const ExprVector guard = guard_over({column}, visible);
      if (!expr->can_fail || guard.empty()) {
        uses_.read(expr, guard);
        continue;
      }
      expr = guarded(exprs_, guard, expr);
      uses_.read(expr);
      changed = true;
    }
    return changed ? builder_.project(node->input(), project.kept, computed) : node;
  }

  const LogicalNode* guard_subquery(const LogicalNode* node, const ColumnSet& outer) {
    const Join& join = *node->as<Join>();
    const LogicalNode* left = node->left();
    const ExprVector guard = guard_over(subquery_outputs(node), left->columns | outer);
    const LogicalNode* right = visit_right_input(node, outer);
    uses_.read_on_every_row(columns_of(join.conditions));
    const Expr* test = join.test;
    if (test != nullptr) {
      test = guard_test(test, guard, right->columns);
      uses_.read(test, test == join.test ? ExprList(guard) : ExprList{});
    }
    // A gate makes the subquery correlated. An uncorrelated one with a volatile call would then be
    // evaluated for each row instead of once, which changes the answer.
    const bool draws_once = right->has_volatile && runs_subquery_once(node);
    const bool is_gated = !guard.empty() && !draws_once && can_fail(builder_, right);
    if (!is_gated && (guard.empty() || !may_match_twice(builder_, node))) {
      return builder_.join(join.kind, visit(left, outer), right, join.conditions, test, join.mark);
    }

    const Expr* reached = as_condition(exprs_, guard);
    uses_.read(reached);
    left = visit(left, outer);
    if (is_gated) {
      const Assignment gate = builder_.assign(reached, "reached");
      left = builder_.extend(left, {&gate, 1});
      reached = exprs_.column(gate.column);
      right = SubqueryGate(builder_, reached, right).close(right);
    }
    ExprVector conditions{reached};
    conditions.insert(conditions.end(), join.conditions.begin(), join.conditions.end());
    return builder_.join(join.kind, left, right, conditions, test, join.mark);
  }

  // Guards the parts of a join's test that can fail on the outer row alone. In
  // `1 / x IN (SELECT ...)`, the division too must be skipped for rows that do not reach the
  // branch.
  const Expr* guard_test(const Expr* test, ExprList guard, const ColumnSet& right) {
    if (!test->can_fail) return test;
    if (!test->columns.intersects(right)) return guarded(exprs_, guard, test);
    return map_args(exprs_, test, [&](const Expr* arg) { return guard_test(arg, guard, right); });
  }

  // Records the guards under which an operator reads its columns. The operator may drop rows, and a
  // guard that moves below it would be tested on those too. So conditions that can fail are removed
  // from the guards.
  void note_reads(const LogicalNode* node) {
    const auto only_safe = [](const Expr* each) { return each->can_fail ? nullptr : each; };
    uses_.weaken(node->columns, only_safe);
    if (!columns_read(node->op).intersects(uses_.tracked())) return;
    if (const auto* filter = node->as<Filter>()) {
      note_conditions(filter->conjuncts);
    } else if (const auto* join = node->as<Join>(); join != nullptr && join->test == nullptr) {
      note_conditions(join->conditions);
      uses_.weaken(columns_of(join->conditions), only_safe);
    } else if (const auto* aggregate = node->as<Aggregate>()) {
      uses_.read_on_every_row(aggregate->keys);
      for (const AggregateCall& call : aggregate->calls) {
        uses_.read_on_every_row(columns_of(call.order));
        note_arguments(call.args, call.filter);
      }
    } else if (const auto* window = node->as<Window>()) {
      uses_.read_on_every_row(window->partition | columns_of(window->order));
      for (const WindowCall& call : window->calls) {
        for (const Expr* offset : {call.frame.start.offset, call.frame.end.offset}) {
          if (offset != nullptr) uses_.read(offset);
        }
        note_arguments(call.args, call.filter);
      }
    } else {
      uses_.read_on_every_row(columns_read(node->op));
    }
  }

  // Each condition is needed only on the rows that pass those before it, so they are its guard.
  void note_conditions(ExprList conditions) {
    for (size_t i = 0; i < conditions.size(); ++i) uses_.read(conditions[i], conditions.first(i));
  }

  void note_arguments(ExprList args, const Expr* const& filter) {
    if (filter != nullptr) uses_.read(filter);
    for (const Expr* arg : args) uses_.read(arg, {&filter, filter != nullptr ? 1U : 0U});
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  ColumnGuards uses_;
};

}  // namespace

const LogicalNode* guard_branch_subqueries(PlanBuilder& builder, const LogicalNode* root,
                                           const ColumnSet& shown) {
  ColumnSet risky;
  find_risky_columns(builder, root, risky);
  return risky.empty() ? root : BranchGuarder(builder, std::move(risky), shown).visit(root, {});
}

}  // namespace sextant
