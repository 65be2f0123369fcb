#include "optimizer/search/joins/join_hints.h"

#include "optimizer/estimate/estimate.h"
#include "optimizer/ir/operator_tools.h"

namespace sextant {
namespace {

bool cuts_across(RelationSet set, RelationSet together) {
  return (set & together) != 0 && !is_subset(set, together) && !is_subset(together, set);
}

bool obeys(const Hint& hint, const JoinCandidate& join, JoinSide side) {
  const JoinInput& input = side == JoinSide::Left ? join.left : join.right;
  const JoinInput& other = side == JoinSide::Left ? join.right : join.left;
  const auto arrives_partitioned = [&](const JoinInput& each) {
    const LocusKind stored = each.plan != nullptr ? each.plan->locus.kind : join.lookup->locus.kind;
    return is_partitioned(locus_after(each.move, stored));
  };
  const auto uses = [&](JoinMethod method) {
    return join.lookup == nullptr && join.method == method;
  };
  switch (hint.kind) {
    case HintKind::HashJoin: return uses(JoinMethod::Hash);
    case HintKind::MergeJoin: return uses(JoinMethod::Merge);
    case HintKind::NestedLoop: return uses(JoinMethod::NestedLoop);
    case HintKind::Build: return uses(JoinMethod::Hash) && join.build == side;
    case HintKind::Broadcast: return !arrives_partitioned(input) && arrives_partitioned(other);
    case HintKind::Redistribute: return arrives_partitioned(input) && arrives_partitioned(other);
    default: return join.lookup != nullptr && side == JoinSide::Right;
  }
}

}  // namespace

JoinHints::JoinHints(const PlanContext& context, const JoinGraph& graph, HintLedger& ledger)
    : ledger_(ledger) {
  if (context.hints.empty()) return;
  std::vector<ColumnSet> mentions(graph.relations.size());
  for (size_t i = 0; i < mentions.size(); ++i) {
    for_each_node(graph.relations[i].node, [&](const LogicalNode* node) {
      if (const auto* scan = node->as<Scan>()) mentions[i].insert(scan->source.mention);
    });
  }
  for (size_t number = 0; number < context.hints.size(); ++number) {
    const Hint& hint = context.hints[number];
    Placed placed{&hint, hint_bit(number), 0};
    ColumnSet missing = hint.mentions;
    for (size_t i = 0; i < mentions.size(); ++i) {
      if (mentions[i].intersects(missing)) placed.relations |= relation_bit(i);
      missing -= mentions[i];
    }
    if (!missing.empty() || (ledger.placed & placed.bit) != 0) continue;
    ledger.placed |= placed.bit;
    (hint.kind == HintKind::Rows ? row_counts_ : joins_).push_back(placed);
  }
}

bool JoinHints::ask_to_broadcast(RelationSet set) const {
  return std::ranges::any_of(joins_, [&](const Placed& placed) {
    return placed.hint->kind == HintKind::Broadcast && placed.relations == set;
  });
}

void JoinHints::add_edges(Hypergraph& graph) const {
  std::vector<RelationSet> made;
  for (const Placed& placed : joins_) {
    if (placed.hint->kind != HintKind::Together) continue;
    RelationSet part = placed.relations & -placed.relations;
    for (const RelationSet smaller : made) {
      if (smaller != placed.relations && is_subset(smaller, placed.relations)) part = smaller;
    }
    made.push_back(placed.relations);
    if (part != placed.relations) graph.add_edge(part, placed.relations & ~part);
  }
}

double JoinHints::steering_rows(RelationSet set, double rows) const {
  for (const Placed& placed : joins_) {
    if (cuts_across(set, placed.relations)) return kMostRows;
    if (set == placed.relations) rows = 0;
  }
  return rows;
}

HintSet JoinHints::broken_by(const JoinCandidate& join) const {
  const RelationSet left = join.left.relations;
  const RelationSet right = join.right.relations;
  HintSet broken = 0;
  for (const auto& [hint, bit, relations] : joins_) {
    const bool is_input = relations == left || relations == right;
    const bool kept =
        hint->kind == HintKind::Together
            ? relations == (left | right)
            : is_input && obeys(*hint, join, relations == left ? JoinSide::Left : JoinSide::Right);
    const bool is_split = (relations & left) != 0 && (relations & right) != 0;
    if (kept) {
      ledger_.possible |= bit;
    } else if (hint->kind == HintKind::Together
                   ? is_split && !is_subset(left | right, relations)
                   : is_input || (is_split && is_subset(relations, left | right) &&
                                  relations != (left | right))) {
      broken |= bit;
    }
  }
  return broken;
}

}  // namespace sextant
