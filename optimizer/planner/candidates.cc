#include "optimizer/planner/candidates.h"

#include <array>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/ir/physical_tools.h"
#include "optimizer/planner/outline_of.h"
#include "optimizer/planner/planner.h"

namespace sextant {
namespace {

struct Recipe {
  enum class Basis : uint8_t { CheapestPlan, OwnPlan, AsWritten };

  std::string_view name;
  Basis basis = Basis::OwnPlan;
  Steering steering;
  bool is_pinned = true;
  bool is_restricted = false;
  bool keeps_written_order = false;
};

using enum Recipe::Basis;

constexpr auto kRecipes = std::to_array<Recipe>({
    {.name = "cheapest plan", .basis = CheapestPlan},
    {.name = "no nested loops", .basis = CheapestPlan, .is_restricted = true},
    {.name = "as written, no nested loops", .basis = AsWritten, .is_restricted = true},
    {.name = "rewrite only", .basis = CheapestPlan, .is_pinned = false},
    {.name = "more rows expected", .steering = {.selectivity_power = 0.5}},
    {.name = "fewer rows expected", .steering = {.selectivity_power = 1.5}},
    {.name = "more variants", .steering = {.variants = Steering::Variants::Eager}},
    {.name = "written join order", .keeps_written_order = true},
    {.name = "no variants", .steering = {.variants = Steering::Variants::None}},
    {.name = "second form", .steering = {.takes_second_form = true}},
});

bool has_joins(const PhysicalPlan& plan) {
  bool found = false;
  for (const Fragment& fragment : plan.fragments)
    for_each_node(fragment, [&](const PlanNode* node) { found |= node->outlined != nullptr; });
  return found;
}

}  // namespace

uint32_t Candidates::recipes() { return kRecipes.size(); }

Candidates::Candidates(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
                       SqlMode mode)
    : context_(context),
      bound_(bound),
      plan_(plan),
      mode_(mode),
      outline_(outline_of(context, plan)) {}

Candidate Candidates::cheapest() const {
  Candidate candidate{.recipe = kRecipes[0].name, .outline = outline_, .plan = plan_};
  candidate.outline.is_pinned = mode_ != SqlMode::RewriteOnly && has_joins(plan_);
  return candidate;
}

Candidate Candidates::planned(Settings settings, const Steering& steering) {
  Candidate candidate{.attempt =
                          std::make_unique<PlanContext>(context_, std::move(settings), steering)};
  PlanContext& attempt = *candidate.attempt;
  attempt.warnings = context_.warnings;
  attempt.traces = context_.traces;
  if (context_.notes) attempt.notes = std::make_unique<PlanNotes>();
  candidate.plan = plan_query(attempt, bound_);
  candidate.outline = outline_of(attempt, candidate.plan);
  return candidate;
}

// Whether the candidate differs from what the engine would do with the original query: its joins
// are pinned, it took a rewrite by cost, or it used a rule that the engine's optimizer lacks.
bool Candidates::adds_to_engine(const Candidate& candidate) {
  if (candidate.outline.is_pinned) return true;
  const std::vector<std::string>& own = context_.profile.sql->own_optimizer.rules;
  return !candidate.outline.choices.empty() ||
         !std::ranges::all_of(attempt_of(candidate).fired_rules, [&](std::string_view rule) {
           return std::ranges::contains(own, rule);
         });
}

bool Candidates::render(Candidate& candidate) {
  PlanContext& attempt = attempt_of(candidate);
  const Outline& outline = candidate.outline;
  if (!attempt.reason_to_keep.empty()) return false;
  if (outline.as_written) {
    candidate.bundle = restricted_original(attempt);
    return !candidate.bundle.query.empty();
  }
  const SqlMode pinned = outline.is_restricted ? SqlMode::Restricted : SqlMode::Pinned;
  candidate.bundle =
      render_sql(attempt, candidate.plan, outline.is_pinned ? pinned : SqlMode::RewriteOnly);
  return attempt.reason_to_keep.empty();
}

std::optional<Candidate> Candidates::make(uint32_t number,
                                          absl::FunctionRef<bool(const Outline&)> is_known) {
  const Recipe& recipe = kRecipes.at(number);
  const bool may_pin = mode_ != SqlMode::RewriteOnly;
  const Target& target = *dialect_of(context_.profile.sql->dialect).target();
  if (recipe.is_restricted && !(may_pin && target.restriction() && has_joins(plan_))) return {};
  // A query that must run as written gets no candidates. It may, for example, read the very
  // settings by which a trial would cap or restrict it.
  if (!context_.reason_to_keep.empty()) return {};

  Settings settings = context_.settings;
  if (recipe.keeps_written_order) settings.reorder_limit = 0;
  Candidate candidate =
      recipe.basis == OwnPlan ? planned(std::move(settings), recipe.steering) : cheapest();
  candidate.recipe = recipe.name;
  Outline& outline = candidate.outline;
  outline.is_pinned = may_pin && recipe.is_pinned && has_joins(candidate.plan);
  if (recipe.basis == AsWritten) outline = {.as_written = true};
  outline.is_restricted = recipe.is_restricted;
  if (is_known(outline) || !(outline.as_written || adds_to_engine(candidate)) || !render(candidate))
    return {};
  // Drops a candidate that would run just as the pinned cheapest plan does. That happens if an
  // engine is pinned only by the order of the text, or if the pinned plan is restricted already.
  if (recipe.basis == CheapestPlan && may_pin && (recipe.is_restricted || !recipe.is_pinned)) {
    const SqlBundle pinned = render_sql(attempt_of(candidate), candidate.plan, SqlMode::Pinned);
    if (pinned.settings == candidate.bundle.settings &&
        (recipe.is_restricted || pinned.query == candidate.bundle.query))
      return {};
  }
  return candidate;
}

std::optional<Candidate> Candidates::follow(const Outline& outline) {
  const bool is_cheapest = outline.choices == outline_.choices && outline.joins == outline_.joins;
  Candidate candidate = outline.as_written || is_cheapest
                            ? cheapest()
                            : planned(context_.settings, {.outline = &outline});
  candidate.outline = outline;
  if (!render(candidate)) return {};
  return candidate;
}

}  // namespace sextant
