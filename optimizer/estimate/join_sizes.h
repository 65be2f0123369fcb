#pragma once

#include <span>

#include "optimizer/estimate/estimate.h"
#include "optimizer/ir/join_graph.h"

namespace sextant {

// The size of each set of a graph's relations, whatever the order in which they are joined.
class JoinSizes {
 public:
  // `inputs` has an estimate for each relation. All three arguments outlive this object.
  JoinSizes(Estimator& estimator, const JoinGraph& graph, std::span<const Estimate* const> inputs);

  // For one relation, its own rows. Called once for each set that the search meets: keep it quick.
  double rows(RelationSet set) const;

  // For a relation that is the right input of a join that is not Inner: the pairs of rows that
  // satisfy that join's conditions, as a fraction of all pairs.
  double pair_selectivity(size_t relation) const;
  // The fraction of pairs that pass the graph's predicate of that index.
  double predicate_selectivity(size_t predicate) const;

  // Of all the relations joined, for the given columns.
  Estimate result(const ColumnSet& columns) const;
};

}  // namespace sextant
