#pragma once

#include "optimizer/search/hint_ledger.h"
#include "optimizer/search/joins/hypergraph.h"
#include "optimizer/search/joins/join_candidate.h"

namespace sextant {

// Added to a candidate's cost for each hint that it breaks.
inline constexpr double kBrokenHintCost = 1e15;

// The hints that speak of one join graph. A table stands for the relation that it is in.
class JoinHints {
 public:
  struct Placed {
    const Hint* hint;
    HintSet bit;
    RelationSet relations;
  };

  // Takes on those whose tables are all here, and that nothing below has taken on.
  JoinHints(const PlanContext& context, const JoinGraph& graph, HintLedger& ledger);

  // Whether any bears on the choice of joins.
  bool steer() const { return !joins_.empty(); }

  bool ask_to_broadcast(RelationSet set) const;

  std::span<const Placed> row_counts() const { return row_counts_; }

  // Lets the graph have the cross products that a join order asks for.
  void add_edges(Hypergraph& graph) const;

  // For a greedy search to follow: none for a set that is asked for, and endless for one in the
  // way.
  double steering_rows(RelationSet set, double rows) const;

  // Those that the join itself breaks.
  HintSet broken_by(const JoinCandidate& join) const;

 private:
  HintLedger& ledger_;
  std::vector<Placed> joins_;
  std::vector<Placed> row_counts_;
};

}  // namespace sextant
