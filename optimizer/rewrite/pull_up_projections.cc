// Moves a projection that stands between two joins above them, so that the search can order all the
// joins together. That is valid if the upper join never pads the projection's side with NULLs, and
// the expressions are not volatile. Adjacent projections are merged on the way.
//
//   Before: SELECT v FROM (SELECT a.x + b.y AS v, b.j FROM a JOIN b USING (k)) JOIN c USING (j)
//   After:  SELECT a.x + b.y FROM a JOIN b USING (k) JOIN c USING (j)

#include <vector>

#include "optimizer/rewrite/inlining.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

bool ends_in_join(const LogicalNode* node) {
  return (node->as<Filter>() != nullptr ? node->input() : node)->as<Join>() != nullptr;
}

// Rewrites the node to skip a projection that is its input: the node reads the projection's input
// instead, with the projection's definitions substituted into its own expressions. Returns nullptr
// if that input is not a projection, or cannot be inlined.
const LogicalNode* bypass(PlanBuilder& builder, const LogicalNode* node, size_t input) {
  const LogicalNode* below = node->inputs[input];
  const auto* project = below->as<Project>();
  if (project == nullptr || below->has_volatile) return nullptr;
  const Substitution definitions(builder.exprs(), project->computed);
  bool fits = true;
  for_each_expr(node->op, [&](const Expr* expr) { fits = fits && can_inline(expr, definitions); });
  if (!fits) return nullptr;

  NodeVector inputs(node->inputs.begin(), node->inputs.end());
  inputs[input] = below->input();
  return builder.make(map_exprs(builder.arena(), node->op, definitions).value_or(node->op), inputs);
}

const LogicalNode* merge_projections(PlanBuilder& builder, const LogicalNode* node) {
  const LogicalNode* bypassed = bypass(builder, node, 0);
  if (bypassed == nullptr) return node;
  const auto& upper = *bypassed->as<Project>();
  ColumnSet kept = upper.kept;
  std::vector<Assignment> computed;
  for (const Assignment& assignment : node->input()->as<Project>()->computed) {
    if (!kept.contains(assignment.column)) continue;
    kept.erase(assignment.column);
    computed.push_back(assignment);
  }
  computed.insert(computed.end(), upper.computed.begin(), upper.computed.end());
  return builder.project(bypassed->input(), std::move(kept), computed);
}

const LogicalNode* pull_up(PlanBuilder& builder, const LogicalNode* node) {
  if (node->as<Project>() != nullptr) return merge_projections(builder, node);
  size_t movable_inputs = node->as<Filter>() != nullptr ? 1 : 0;
  if (const auto* join = node->as<Join>(); join != nullptr && join->kind != JoinKind::Full) {
    movable_inputs = join->kind == JoinKind::Inner ? 2 : 1;
  }
  for (size_t i = 0; i < movable_inputs; ++i) {
    const auto* project = node->inputs[i]->as<Project>();
    if (project == nullptr || !ends_in_join(node->inputs[i]->input())) continue;
    if (const LogicalNode* bypassed = bypass(builder, node, i)) {
      const LogicalNode* pulled = builder.extend(pull_up(builder, bypassed), project->computed);
      return pulled->as<Project>() != nullptr ? merge_projections(builder, pulled) : pulled;
    }
  }
  return node;
}

}  // namespace

void pull_up_projections(PlanContext& context, LogicalQuery& query) {
  map_nodes(context.builder, query,
            [&](const LogicalNode* node) { return pull_up(context.builder, node); });
}

}  // namespace sextant
