#include "optimizer/planner/expected_gain.h"

#include <algorithm>
#include <array>
#include <utility>

#include "optimizer/catalog/statistics.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/planner/outline_of.h"
#include "optimizer/planner/planner.h"
#include "optimizer/rewrite/rewriter.h"
#include "optimizer/rewrite/traversal.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

constexpr double kCautiousMargin = 1.2;
constexpr double kCostOfGuard = 1e6;  // the guard and the settings take about a millisecond
constexpr std::array kMisestimates{0.5, 1.5};  // see Steering::selectivity_power

bool has_row_counts(const PlanBuilder& builder) {
  return std::ranges::all_of(builder.tables(), [](const std::shared_ptr<const Table>& table) {
    return table->statistics && table->statistics->rows;
  });
}

// Whether a condition in the subquery equates an outer value to the first column of an index.
bool probes_index(const LogicalNode* subquery) {
  ColumnSet indexed;
  ColumnSet correlated;
  for_each_node(subquery, [&](const LogicalNode* node) {
    if (const auto* scan = node->as<Scan>()) {
      for (const Index& index : scan->source.table->indexes) {
        if (!index.columns.empty()) indexed.insert(scan->source.column(index.columns.front()));
      }
    }
    for_each_expr(node->op, [&](const Expr* condition) {
      if (condition->is(Comparison::Equal) &&
          condition->columns.intersects(subquery->outer_columns))
        correlated |= condition->columns;
    });
  });
  return indexed.intersects(correlated);
}

// How an engine that does not unnest correlated subqueries would run them for each outer row: by a
// scan, or by a probe.
struct RepeatedSubqueries {
  bool scan = false;
  bool probe = false;
};

RepeatedSubqueries repeated_subqueries(const LogicalQuery& query) {
  RepeatedSubqueries found;
  for_each_node(query, [&](const LogicalNode* node) {
    if (!is_dependent_join(node)) return;
    const JoinKind kind = node->as<Join>()->kind;
    if (kind == JoinKind::Semi || kind == JoinKind::Anti) return;
    if (kind == JoinKind::Single && !probes_index(node->right())) {
      found.scan = true;
    } else {
      found.probe = true;
    }
  });
  return found;
}

std::vector<std::string_view> optional_rules() {
  std::vector<std::string_view> rules = rewrite_rule_names();
  for (const VariantRule& rule : variant_rules()) rules.push_back(rule.name);
  return rules;
}

Settings as_the_engine_plans(Settings settings, const OwnOptimizer& engine) {
  settings.reorder_limit = engine.reorder_limit;
  settings.cost_trace = false;
  for (const std::string_view rule : optional_rules()) {
    if (!std::ranges::contains(engine.rules, rule)) settings.disabled_rules.emplace_back(rule);
  }
  return settings;
}

// Whether the engine's own rules would have given this very plan, so that it need not be made
// again.
bool needs_nothing_of_sextant(const PlanContext& context, const OwnOptimizer& engine,
                              const PhysicalPlan& plan) {
  static const std::vector<std::string_view> kOptional = optional_rules();
  const auto is_sextants = [&](std::string_view rule) {
    return std::ranges::contains(kOptional, rule) && !std::ranges::contains(engine.rules, rule);
  };
  uint32_t relations = 1;
  for (const Fragment& fragment : plan.fragments) {
    for_each_node(fragment, [&](const PlanNode* node) {
      if (node->as<PhysicalJoin>() != nullptr || node->as<LookupJoin>() != nullptr) ++relations;
    });
  }
  return relations <= std::max(engine.reorder_limit, 1U) &&
         std::ranges::none_of(context.fired_rules, is_sextants);
}

// The plan's cost if its filters are far more, or far less, selective than was estimated.
double cost_if_misestimated(PlanContext& attempt, const LogicalQuery& bound,
                            const PhysicalPlan& plan, double selectivity_power) {
  const Outline outline = outline_of(attempt, plan);
  PlanContext again(attempt, attempt.settings, {&outline, selectivity_power});
  return plan_query(again, bound).cost.total(attempt.profile.weights);
}

}  // namespace

bool expects_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan) {
  if (!context.hints.empty()) return true;
  if (!context.profile.sql || !has_row_counts(context.builder)) return false;
  const OwnOptimizer& engine = context.profile.sql->own_optimizer;
  const bool is_cautious = context.settings.use_plan == PlanUse::Measured;
  if (!engine.unnests_subqueries) {
    const RepeatedSubqueries subqueries = repeated_subqueries(bound);
    if (subqueries.scan) return true;
    // Both plans below would unnest the subquery, so neither shows how few probes the engine may
    // need.
    if (subqueries.probe && is_cautious) return false;
  }
  if (needs_nothing_of_sextant(context, engine, plan)) return false;

  PlanContext attempt(context, as_the_engine_plans(context.settings, engine));
  const PhysicalPlan unaided = plan_query(attempt, bound);
  const double theirs = unaided.cost.total(context.profile.weights);
  const double ours = plan.cost.total(context.profile.weights);
  if (!is_cautious) return theirs > (plan.effort.pairs > 0 ? engine.gain_needed : 1) * ours;

  const auto holds_up = [&](double power) {
    return cost_if_misestimated(context, bound, plan, power) <=
           cost_if_misestimated(attempt, bound, unaided, power);
  };
  return theirs > (std::max(engine.gain_needed, kCautiousMargin) * ours) + kCostOfGuard &&
         std::ranges::all_of(kMisestimates, holds_up);
}

double estimated_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan) {
  // Sextant never plans a subquery's scan for each outer row, so it has no cost for that plan, and
  // assumes this gain.
  constexpr double kGainOfUnnesting = 10;
  if (!context.reason_to_keep.empty() || !context.profile.sql || !has_row_counts(context.builder))
    return 1;
  const OwnOptimizer& engine = context.profile.sql->own_optimizer;
  if (!engine.unnests_subqueries && repeated_subqueries(bound).scan) return kGainOfUnnesting;
  PlanContext attempt(context, as_the_engine_plans(context.settings, engine));
  const double theirs = plan_query(attempt, bound).cost.total(context.profile.weights);
  return std::max(1.0, theirs / (plan.cost.total(context.profile.weights) + kCostOfGuard));
}

}  // namespace sextant
