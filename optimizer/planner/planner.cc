#include "optimizer/planner/planner.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "optimizer/fragment/fragment.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/ir/planning_meter.h"
#include "optimizer/ir/verifier.h"
#include "optimizer/rewrite/rewriter.h"
#include "optimizer/search/search.h"
#include "optimizer/types/error.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

// The search uses only the methods that the profile lists. But full joins, windows, recursion and
// spools have no substitute, so the finished plan is checked for them.
void check_engine_has_operators(PlanContext& context, const PhysicalPlan& plan) {
  const EngineProfile& profile = context.profile;
  if (profile.full_join && profile.window && profile.spool && profile.recursion) return;
  const auto require = [&](bool holds, std::string_view operation) {
    if (holds) return;
    if (context.statement.is_for_sql) {
      context.keep_original(absl::StrCat("it needs ", operation));
      return;
    }
    throw Error(ErrorCode::Unimplemented,
                absl::StrCat("the query needs ", operation, ", which the profile of engine \"",
                             profile.name, "\" does not list"));
  };
  for (const Fragment& fragment : plan.fragments) {
    for_each_node(fragment, [&](const PlanNode* node) {
      const auto* join = node->as<PhysicalJoin>();
      require(profile.full_join || join == nullptr || join->kind != JoinKind::Full, "a full join");
      require(profile.window || node->as<Window>() == nullptr, "a window");
      require(profile.recursion || node->as<Recursion>() == nullptr, "a recursion");
      require(profile.spool || node->as<Spool>() == nullptr,
              "a spool for a subplan that cannot be repeated");
    });
  }
}

const PlanTree* chosen_among(std::span<const PlanTree> trees, const PlanContext& context) {
  std::vector<const PlanTree*> ranked;
  for (const PlanTree& tree : trees) ranked.push_back(&tree);
  std::ranges::stable_sort(ranked, {}, [&](const PlanTree* tree) {
    return std::pair(tree->hints.unobeyed(context.hints.size()),
                     tree->cost.total(context.profile.weights));
  });
  return ranked[context.steering.takes_second_form && ranked.size() > 1 ? 1 : 0];
}

}  // namespace

std::vector<std::string_view> rule_names() {
  std::vector<std::string_view> names = rewrite_rule_names();
  names.insert(names.end(), kSearchRuleNames.begin(), kSearchRuleNames.end());
  for (const VariantRule& rule : variant_rules()) names.push_back(rule.name);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

void check_rule_names(std::span<const std::string> names, std::string_view list) {
  if (names.empty()) return;
  const std::vector<std::string_view> known = rule_names();
  for (const std::string& name : names) {
    if (name == "all" || std::ranges::contains(known, name)) continue;
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat(list, " names no rule \"", name, "\"; the rules are all, ",
                             absl::StrJoin(known, ", ")));
  }
}

PhysicalPlan plan_query(PlanContext& context, LogicalQuery query, const StageObserver& stage_done) {
  const PlanningMeter meter(context);
  const auto end_stage = [&](std::string_view stage) {
    if (stage_done) stage_done(stage);
  };
  check_rule_names(context.settings.disabled_rules, "disabled_rules");
  const std::vector<QueryForm> forms = rewrite(context, std::move(query));
  end_stage("rewrite");

  std::vector<PlanTree> trees;
  trees.reserve(forms.size());
  for (const QueryForm& form : forms) trees.push_back(search(context, form.query));
  const PlanTree* best = chosen_among(trees, context);
  best->hints.warn(context);
  end_stage("search");

  const QueryForm& chosen = forms[best - trees.data()];
  context.fired_rules = chosen.fired_rules;
  if (context.notes) context.notes->steps = chosen.steps;
  PhysicalPlan plan = cut_into_fragments(context, chosen.query, *best);
  for (const PlanTree& tree : trees) plan.effort.add(tree.effort);
  plan.log_selectivity = trees.back().log_selectivity;
  check_engine_has_operators(context, plan);
  if (context.settings.verify_plans) verify(plan);
  end_stage("fragment");
  return plan;
}

}  // namespace sextant
