#include "optimizer/search/joins/graph_extraction.h"
#include "optimizer/search/searcher.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

// For a node that costs less than about a millisecond, planning the variants would take more time
// than they could save.
constexpr double kWorthVarying = 1e6;
// A variant must cost less than this fraction of the original. Estimates can be wrong, and of two
// plans that cost about the same, the one as written is the safer.
constexpr double kMostOfOriginal = 0.9;
// An eager attempt accepts a variant of up to twice the cost. It can take that risk because the
// history will time its plan.
constexpr double kMostWhenEager = 2;

// A variant can have variants of its own, so without limits the search might never end.
constexpr int kMaxVariantDepth = 2;
constexpr int kMaxVariants = 100;

const LogicalNode* apply_variant(const VariantRule& rule, const Site& site,
                                 std::optional<JoinBlock>& block) {
  if (site.node->as<Aggregate>() != nullptr) {
    return rule.for_grouping != nullptr ? rule.for_grouping(site) : nullptr;
  }
  if (rule.for_joins == nullptr) return nullptr;
  if (!block) block = JoinBlock::of(site.node);
  return block ? rule.for_joins(site, *block) : nullptr;
}

}  // namespace

void plan_variants(Searcher& searcher, const LogicalNode* node, const Demand& demand,
                   HintLedger hints_before, Alternatives& result) {
  const Steering& steering = searcher.context.steering;
  if ((node->as<Aggregate>() == nullptr && !starts_join_graph(node)) ||
      steering.variants == Steering::Variants::None || !searcher.work_tables.empty() ||
      searcher.variant_depth == kMaxVariantDepth || searcher.variants_tried >= kMaxVariants) {
    return;
  }
  NodeFactory& nodes = searcher.nodes;
  const auto cost_of = [&](const Alternatives& plans) {
    return nodes.costs().total(nodes.cheapest(plans)->cost);
  };
  const bool under_test = nodes.costs().is_perturbed();
  if (cost_of(result) < kWorthVarying && !under_test && steering.outline == nullptr) return;
  const auto is_better = [&](const Alternatives& plans) {
    if (steering.outline != nullptr) return true;
    if (under_test) return nodes.costs().draw() % 4 != 0;
    const bool is_eager = steering.variants == Steering::Variants::Eager;
    return cost_of(plans) < (is_eager ? kMostWhenEager : kMostOfOriginal) * cost_of(result);
  };

  const auto estimate = [&](const LogicalNode* relation) -> const Estimate& {
    if (!searcher.planned.contains(relation)) searcher.plan(relation, {relation->columns});
    return searcher.planned.at(relation).alternatives.estimate;
  };
  std::optional<JoinBlock> block;
  std::vector<ChosenVariant> applied;
  for (const VariantRule& rule : variant_rules()) {
    if (!searcher.context.rule_enabled(rule.name)) continue;
    const uint32_t choice = choice_of(rule.name, searcher.place_of(node));
    if (steering.outline != nullptr && !steering.outline->has(choice)) continue;
    const HintLedger hints_so_far = searcher.hints;
    const Site site{searcher.context, searcher.builder, node, demand.columns, estimate};
    const LogicalNode* variant = apply_variant(rule, site, block);
    searcher.hints = variant != nullptr ? hints_before : hints_so_far;
    if (variant == nullptr) continue;
    ++searcher.variants_tried;
    ++searcher.variant_depth;
    const Alternatives plans = searcher.plan_as_it_stands(variant, demand);
    --searcher.variant_depth;
    const size_t hints = searcher.context.hints.size();
    if (!is_better(plans) || searcher.hints.unobeyed(hints) > hints_so_far.unobeyed(hints)) {
      searcher.hints = hints_so_far;
      continue;
    }

    applied.push_back({rule.name, node, variant, choice});
    result.plans.clear();
    for (const PlanNode* plan : plans.plans) {
      PlanNode* named = searcher.builder.arena().make<PlanNode>(*plan);
      named->variants = searcher.builder.arena().copy(applied);
      named->fingerprint = result.estimate.fingerprint;
      result.plans.push_back(named);
    }
    node = variant;
    block.reset();
  }
}

}  // namespace sextant
