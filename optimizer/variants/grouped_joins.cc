#include "optimizer/variants/grouped_joins.h"

#include "optimizer/rewrite/inlining.h"

namespace sextant {

std::optional<GroupedJoins> GroupedJoins::of(PlanBuilder& builder, const LogicalNode* node) {
  if (node->has_volatile) return {};
  const Aggregate& aggregate = *node->as<Aggregate>();
  const auto* project = node->input()->as<Project>();
  std::optional<JoinBlock> block =
      JoinBlock::of(project != nullptr ? node->input()->input() : node->input());
  if (!block || block->relations.size() + block->attached.size() < 2) return {};

  GroupedJoins result{std::move(*block)};
  LogicalOp inlined = aggregate;
  if (project != nullptr) {
    const Substitution definitions(builder.exprs(), project->computed);
    bool fits = true;
    for_each_expr(inlined, [&](const Expr* expr) { fits = fits && can_inline(expr, definitions); });
    if (!fits) return {};
    inlined = map_exprs(builder.arena(), inlined, definitions).value_or(inlined);
    std::ranges::copy_if(
        project->computed, std::back_inserter(result.computed_keys),
        [&](const Assignment& each) { return aggregate.keys.contains(each.column); });
  }
  for (const AggregateCall& call : std::get<Aggregate>(inlined).calls) {
    if (!call.order.empty()) return {};
    result.calls.push_back(call);
  }
  return result;
}

bool can_fail_early(const AggregateCall& call) {
  bool can_fail = false;
  for_each_expr(call, [&](const Expr* expr) { can_fail |= expr->can_fail; });
  return can_fail;
}

}  // namespace sextant
