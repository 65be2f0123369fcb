#include "optimizer/rewrite/rewriter.h"

#include <algorithm>
#include <array>
#include <span>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include "optimizer/ir/outline.h"
#include "optimizer/ir/verifier.h"
#include "optimizer/rewrite/rules.h"

namespace sextant {
namespace {

enum class Use : uint8_t {
  Required,  // cannot be disabled, since the plan needs it to run correctly
  Always,
  ByCost,  // the search plans the query with it and without
};

struct Rule {
  std::string_view name;
  void (*apply)(PlanContext& context, LogicalQuery& query);
  Use use = Use::Always;
};

constexpr auto kRules = std::to_array<Rule>({
    {"inline_ctes", inline_ctes},
    {"keep_engine_faults", keep_engine_faults, Use::Required},
    {"simplify_expressions", simplify_expressions},
    {"spare_rows", spare_rows, Use::Required},
    {"unnest_subqueries", unnest_subqueries, Use::Required},
    {"inline_ctes", inline_ctes},
    {"copy_unshareable_ctes", copy_unshareable_ctes, Use::Required},
    {kInlineSharedCtes, inline_shared_ctes, Use::ByCost},
    {"aggregate_whole_windows", aggregate_whole_windows, Use::ByCost},
    {"simplify_aggregates", simplify_aggregates},
    {"remove_renames", remove_renames},
    {"split_union_ctes", split_union_ctes},
    {"push_filters", push_filters},
    {"remove_empty_inputs", remove_empty_inputs},
    {"remove_renames", remove_renames},
    {"lower_joins", lower_joins, Use::Required},
    {"prune_columns", prune_columns},
    {"self_join_to_min_max", self_join_to_min_max, Use::ByCost},
    {"pull_up_projections", pull_up_projections},
    {"share_subplans", share_subplans, Use::ByCost},
    {"fuse_union_totals", fuse_union_totals, Use::ByCost},
    {"reassociate_left_joins", reassociate_left_joins, Use::ByCost},
    {"order_large_joins", order_large_joins},
    {"push_limits", push_limits},
    {"fetch_after_top_k", fetch_after_top_k, Use::ByCost},
    {"reduce_grouping_keys", reduce_grouping_keys},
    {"split_distinct_aggregates", split_distinct_aggregates},
    {"expand_distinct_aggregates", expand_distinct_aggregates},
    {"prune_columns", prune_columns},
});

constexpr std::array kRuleParts{kFactorOr,         kTransitiveClosure, kImpliedFilters,
                                kOuterToInnerJoin, kFlattenSemiJoin,   kRemoveUnusedJoin,
                                kDirectUnnesting};

// The name under which a step is shown: the rule's, followed by those of its parts that fired for
// the first time, as in "push_filters, with transitive_closure".
std::string_view step_name(PlanContext& context, const Rule& rule, size_t fired_before) {
  const auto parts = std::span(context.fired_rules).subspan(fired_before);
  if (parts.empty()) return rule.name;
  return context.builder.arena().copy_text(
      absl::StrCat(rule.name, ", with ", absl::StrJoin(parts, " and ")));
}

// Returns whether the rule changed the query.
bool run_rule(PlanContext& context, const Rule& rule, QueryForm& form) {
  LogicalQuery& query = form.query;
  if (rule.use != Use::Required && !context.rule_enabled(rule.name)) return false;
  context.check_cancelled();
  const LogicalNode* root_before = query.root;
  const std::vector<Cte> ctes_before = query.ctes;
  LogicalQuery noted = context.notes ? query : LogicalQuery{};
  const size_t fired = context.fired_rules.size();
  rule.apply(context, query);
  if (query.root == root_before &&
      std::ranges::equal(query.ctes, ctes_before, {}, &Cte::root, &Cte::root)) {
    return false;
  }
  if (context.notes)
    form.steps.push_back({step_name(context, rule, fired), std::move(noted), query});
  context.note_fired(rule.name);
  if (context.settings.verify_plans) verify(context.builder, query, rule.name);
  return true;
}

void run_rules(PlanContext& context, std::span<const Rule> rules, QueryForm form,
               std::vector<QueryForm>& forms) {
  for (size_t i = 0; i < rules.size(); ++i) {
    if (rules[i].use != Use::ByCost) {
      run_rule(context, rules[i], form);
      continue;
    }
    if (const Outline* outline = context.steering.outline) {
      if (outline->has(choice_of(rules[i].name))) run_rule(context, rules[i], form);
      continue;
    }
    if (context.steering.variants == Steering::Variants::None) continue;
    const size_t fired = context.fired_rules.size();
    if (QueryForm variant = form; run_rule(context, rules[i], variant)) {
      run_rules(context, rules.subspan(i + 1), std::move(variant), forms);
      context.fired_rules.resize(fired);
    }
  }
  form.fired_rules = context.fired_rules;
  forms.push_back(std::move(form));
}

}  // namespace

std::vector<QueryForm> rewrite(PlanContext& context, LogicalQuery query) {
  if (context.settings.verify_plans) verify(context.builder, query, "binding");
  std::vector<QueryForm> forms;
  run_rules(context, kRules, {std::move(query)}, forms);
  return forms;
}

bool competes_by_cost(std::string_view rule) {
  const auto* found = std::ranges::find(kRules, rule, &Rule::name);
  return found != kRules.end() && found->use == Use::ByCost;
}

std::vector<std::string_view> rewrite_rule_names() {
  std::vector<std::string_view> names(kRuleParts.begin(), kRuleParts.end());
  for (const Rule& rule : kRules) {
    if (rule.use != Use::Required) names.push_back(rule.name);
  }
  return names;
}

}  // namespace sextant
