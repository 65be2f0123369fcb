// Moves a correlated subquery that can fail above the limits, filters and joins that do not read
// it. A subquery in a select list only adds columns to each row, so it commutes with an operator
// that neither reads those columns nor pads them with NULLs. In the example it then runs for two
// people, and does not fail because a third has two phones.
//
//   Before: SELECT id, (SELECT num FROM phone WHERE person = p.id)
//           FROM person p ORDER BY id LIMIT 2
//   After:  SELECT id, (SELECT num FROM phone WHERE person = p.id)
//           FROM (SELECT id FROM person ORDER BY id LIMIT 2) p ORDER BY id

#include <ranges>
#include <vector>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/spare_rows.h"
#include "optimizer/rewrite/subquery_effects.h"

namespace sextant {
namespace {

// Splits the projections and subqueries at the top of an input into those that its consumer reads,
// and those that can move above the consumer.
class AddedColumns {
 public:
  AddedColumns(PlanBuilder& builder, const LogicalNode* input, ColumnSet needed)
      : builder_(builder), base_(input) {
    for (; base_->as<Project>() != nullptr || joins_expression_subquery(base_);
         base_ = base_->input()) {
      if (const auto* project = base_->as<Project>()) {
        Step early;
        Step late;
        for (const Assignment& assignment : project->computed)
          (needed.contains(assignment.column) ? early : late).computed.push_back(assignment);
        for (const Assignment& assignment : early.computed) needed |= assignment.expr->columns;
        early_.push_back(std::move(early));
        late_.push_back(std::move(late));
      } else if (needed.intersects(subquery_outputs(base_))) {
        needed |= columns_read(base_->op) | base_->right()->outer_columns;
        early_.push_back({.join = base_});
      } else {
        spares_error_ =
            spares_error_ || (is_dependent_join(base_) && joins_failing_subquery(builder, base_));
        late_.push_back({.join = base_});
      }
    }
  }

  bool spares_error() const { return spares_error_; }
  const LogicalNode* needed_part() const { return stacked(base_, early_); }
  const LogicalNode* with_the_rest(const LogicalNode* rows) const { return stacked(rows, late_); }

 private:
  struct Step {
    const LogicalNode* join = nullptr;
    std::vector<Assignment> computed;
  };

  const LogicalNode* stacked(const LogicalNode* rows, const std::vector<Step>& steps) const {
    for (const Step& step : std::views::reverse(steps)) {
      rows = step.join != nullptr ? builder_.make(step.join->op, {rows, step.join->right()})
                                  : builder_.extend(rows, step.computed);
    }
    return rows;
  }

  PlanBuilder& builder_;
  const LogicalNode* base_;
  std::vector<Step> early_;  // both lists are ordered from the top down
  std::vector<Step> late_;
  bool spares_error_ = false;
};

// The number of the node's inputs, counting from the first, out of which a subquery may move above
// the node.
size_t inputs_to_leave(const LogicalNode* node) {
  if (node->as<Filter>() != nullptr || node->as<Limit>() != nullptr) return 1;
  const auto* join = node->as<Join>();
  if (join == nullptr || join->kind == JoinKind::Full || joins_expression_subquery(node)) return 0;
  return join->kind == JoinKind::Inner && !is_dependent_join(node) ? 2 : 1;
}

const LogicalNode* postpone(PlanBuilder& builder, const LogicalNode* node, size_t first_input) {
  for (size_t i = first_input; i < inputs_to_leave(node); ++i) {
    if (node->inputs[i]->has_volatile) continue;
    const AddedColumns added(builder, node->inputs[i],
                             columns_read(node->op) | node->inputs.back()->outer_columns);
    if (!added.spares_error()) continue;
    NodeVector inputs(node->inputs.begin(), node->inputs.end());
    inputs[i] = added.needed_part();
    return added.with_the_rest(postpone(builder, builder.with_inputs(node, inputs), i + 1));
  }
  return node;
}

}  // namespace

const LogicalNode* postpone_subqueries(PlanBuilder& builder, const LogicalNode* root) {
  return map_bottom_up(builder, root,
                       [&](const LogicalNode* node) { return postpone(builder, node, 0); });
}

}  // namespace sextant
