#pragma once

#include "optimizer/search/hint_ledger.h"
#include "optimizer/search/joins/hypergraph.h"
#include "optimizer/search/joins/join_candidate.h"

namespace sextant {

// Added to a candidate's cost for each hint that it breaks.
inline constexpr double kBrokenHintCost = 1e15;

// The hints that apply to one join graph. A table in a hint stands for the relation that contains
// it.
class JoinHints {
 public:
  struct Placed {
    const Hint* hint;
    HintSet bit;
    RelationSet relations;
  };

  // Claims each hint whose tables are all in this graph, unless a scan or a graph below has claimed
  // it.
  JoinHints(const PlanContext& context, const JoinGraph& graph, HintLedger& ledger);

  // Whether any hint affects the choice of joins, and not just a row count.
  bool steer() const { return !joins_.empty(); }

  bool ask_to_broadcast(RelationSet set) const;

  std::span<const Placed> row_counts() const { return row_counts_; }

  // Adds edges to the graph, so that a hinted join order is possible even if it needs cross
  // products.
  void add_edges(Hypergraph& graph) const;

  // Adjusts a set's rows so that a search for the fewest rows follows the hints. A set that a hint
  // names gets 0. A set that has both a part of a hinted set and other relations gets kMostRows.
  double steering_rows(RelationSet set, double rows) const;

  // The hints that this join breaks, not counting those broken in its inputs.
  HintSet broken_by(const JoinCandidate& join) const;

 private:
  HintLedger& ledger_;
  std::vector<Placed> joins_;
  std::vector<Placed> row_counts_;
};

}  // namespace sextant
