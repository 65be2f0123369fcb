#include "optimizer/planner/expected_gain.h"

#include <algorithm>
#include <utility>

#include "optimizer/catalog/statistics.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/planner/planner.h"
#include "optimizer/rewrite/rewriter.h"
#include "optimizer/rewrite/traversal.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

bool has_row_counts(const PlanBuilder& builder) {
  return std::ranges::all_of(builder.tables(), [](const std::shared_ptr<const Table>& table) {
    return table->statistics && table->statistics->rows;
  });
}

bool has_correlated_value(const LogicalQuery& query) {
  bool found = false;
  for_each_node(query, [&](const LogicalNode* node) {
    found |= is_dependent_join(node) && node->as<Join>()->kind == JoinKind::Single;
  });
  return found;
}

Settings as_the_engine_plans(Settings settings, const OwnOptimizer& engine) {
  settings.reorder_limit = engine.reorder_limit;
  settings.cost_trace = false;
  std::vector<std::string_view> rules = rewrite_rule_names();
  for (const VariantRule& rule : variant_rules()) rules.push_back(rule.name);
  for (const std::string_view rule : rules) {
    if (!std::ranges::contains(engine.rules, rule)) settings.disabled_rules.emplace_back(rule);
  }
  return settings;
}

}  // namespace

bool expects_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan) {
  if (!context.hints.empty()) return true;
  if (!context.profile.sql || !has_row_counts(context.builder)) return false;
  const OwnOptimizer& engine = context.profile.sql->own_optimizer;
  // With an index to probe, running a subquery for each row is the plan that Sextant would choose.
  const auto probes_index = [](const Fragment& fragment) {
    bool found = false;
    for_each_node(fragment, [&](const PlanNode* node) {
      found |= node->as<LookupJoin>() != nullptr && node->as<LookupJoin>()->aggregates;
    });
    return found;
  };
  if (!engine.unnests_subqueries && has_correlated_value(bound) &&
      std::ranges::none_of(plan.fragments, probes_index)) {
    return true;
  }

  PlanContext attempt(context, as_the_engine_plans(context.settings, engine));
  const Cost unaided = plan_query(attempt, bound).cost;
  const CostWeights& weights = context.profile.weights;
  const double needed = plan.effort.pairs > 0 ? engine.gain_needed : 1;
  return unaided.total(weights) > needed * plan.cost.total(weights);
}

}  // namespace sextant
