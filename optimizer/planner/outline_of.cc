#include "optimizer/planner/outline_of.h"

#include <bit>
#include <ranges>

#include "optimizer/ir/physical_tools.h"
#include "optimizer/rewrite/rewriter.h"

namespace sextant {
namespace {

template <typename T>
void sort_without_repeats(std::vector<T>& list) {
  std::ranges::sort(list);
  list.erase(std::ranges::unique(list).begin(), list.end());
}

// Two subqueries that differ only in their expressions have the same Place, so an outline cannot
// tell them apart. If they were joined in different ways, that place has more joins than one tree
// can, and all of them are dropped.
std::vector<OutlinedJoin> unambiguous(const std::vector<OutlinedJoin>& joins) {
  const auto in_one_graph = [](const OutlinedJoin& a, const OutlinedJoin& b) {
    return a.graph == b.graph;
  };
  std::vector<OutlinedJoin> kept;
  for (const auto graph : joins | std::views::chunk_by(in_one_graph)) {
    RelationSet all = 0;
    for (const OutlinedJoin& join : graph) all |= join.probing | join.built;
    if (std::ssize(graph) == std::popcount(all) - 1)
      kept.insert(kept.end(), graph.begin(), graph.end());
  }
  return kept;
}

}  // namespace

Outline outline_of(const PlanContext& attempt, const PhysicalPlan& plan) {
  Outline outline;
  for (const std::string_view rule : attempt.fired_rules) {
    if (competes_by_cost(rule)) outline.choices.push_back(choice_of(rule));
  }
  for (const Fragment& fragment : plan.fragments) {
    for_each_node(fragment, [&](const PlanNode* node) {
      for (const ChosenVariant& variant : node->variants) outline.choices.push_back(variant.choice);
      if (node->outlined != nullptr) outline.joins.push_back(*node->outlined);
    });
  }
  sort_without_repeats(outline.choices);
  sort_without_repeats(outline.joins);
  outline.joins = unambiguous(outline.joins);
  return outline;
}

}  // namespace sextant
