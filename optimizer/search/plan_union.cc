#include <algorithm>
#include <vector>

#include "optimizer/search/searcher.h"

namespace sextant {
namespace {

// The locus at which the union needs the least movement of its inputs.
LocusKind meeting_place(PlanInputs inputs) {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(inputs,
                               [&](const PlanNode* input) { return test(input->locus.kind); });
  };
  if (any(is_partitioned)) return LocusKind::Strewn;
  for (const LocusKind place : {LocusKind::Entry, LocusKind::SingleQE, LocusKind::SegmentGeneral}) {
    if (any([&](LocusKind kind) { return kind == place; })) return place;
  }
  return LocusKind::General;
}

// The union's result is hashed if every input is hashed on columns that feed the same columns of
// the union. Otherwise it is strewn.
Locus partitioned_locus(Arena& arena, const UnionAll& union_all, PlanInputs inputs) {
  const size_t key_count = inputs[0]->locus.keys.size();
  if (!std::ranges::all_of(inputs, [&](const PlanNode* input) {
        return input->locus.kind == LocusKind::Hashed && input->locus.keys.size() == key_count;
      })) {
    return {LocusKind::Strewn};
  }
  std::vector<ColumnSet> keys(key_count, ColumnSet(union_all.columns));
  for (size_t input = 0; input < inputs.size(); ++input) {
    for (size_t key = 0; key < key_count; ++key) {
      ColumnSet lined_up;
      for (size_t i = 0; i < union_all.columns.size(); ++i) {
        if (inputs[input]->locus.keys[key].contains(union_all.sources[input][i]))
          lined_up.insert(union_all.columns[i]);
      }
      keys[key] &= lined_up;
    }
  }
  return {LocusKind::Hashed, arena.copy(keys)};
}

}  // namespace

Alternatives plan_union(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  NodeFactory& nodes = searcher.nodes;
  const auto& union_all = *node->as<UnionAll>();
  std::vector<Estimate> estimates;
  std::vector<const PlanNode*> inputs;
  for (size_t i = 0; i < node->inputs.size(); ++i) {
    searcher.context.check_cancelled();
    Alternatives input =
        searcher.plan(node->inputs[i], {.columns = ColumnSet(union_all.sources[i])});
    inputs.push_back(nodes.cheapest(input));
    estimates.push_back(std::move(input.estimate));
  }

  // An input that reads a recursion's work table cannot be moved, so its union stays on the
  // coordinator.
  Locus locus{node->outer_columns.empty() ? meeting_place(inputs) : LocusKind::Entry};
  for (const PlanNode*& input : inputs) {
    if (locus.kind == LocusKind::Entry) input = nodes.gather(input);
    // An input that is not partitioned has one copy of its rows divided among the segments.
    // Otherwise every segment would add all of them.
    if (locus.kind == LocusKind::Strewn && !is_partitioned(input->locus.kind))
      input = nodes.redistribute(input, {});
  }
  if (locus.kind == LocusKind::Strewn)
    locus = partitioned_locus(searcher.builder.arena(), union_all, inputs);

  std::vector<const Estimate*> parts;
  for (const Estimate& estimate : estimates) parts.push_back(&estimate);
  Alternatives result{searcher.estimator.union_all(union_all, parts)};
  const Flow output{result.estimate.rows, result.estimate.width(demand.columns),
                    nodes.parallelism(locus.kind)};
  result.plans.push_back(nodes.make({union_all,
                                     {},
                                     demand.columns,
                                     locus,
                                     {},
                                     output.rows,
                                     output.width,
                                     nodes.costs().compute(output, 0)},
                                    inputs));
  return result;
}

}  // namespace sextant
