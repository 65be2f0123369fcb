#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/ir/physical.h"
#include "optimizer/search/joins/hypergraph.h"

namespace sextant {

// A join of the sets `a` and `b` that gives the set `joined`. All three are indexes into
// Enumeration::sets. The pair stands for both orders of its inputs.
struct JoinPair {
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t joined = 0;
};

// The joins that the search is to cost. For the chain a - b - c, the sets are a, b, c, ab, bc and
// abc, and the pairs are (a, b), (b, c), (ab, c) and (a, bc).
struct Enumeration {
  EnumerationMethod method = EnumerationMethod::Exhaustive;
  std::vector<RelationSet> sets;  // starting with the single relations, in their order
  std::vector<JoinPair> pairs;    // every pair that makes a set comes before any that uses it
  uint64_t listed = 0;            // how many pairs there were before the shortlist
};

// How many join pairs the search may list, and how many of them it may cost. Listing a pair is far
// quicker than costing it.
struct JoinBudget {
  uint64_t listed = 0;
  uint64_t costed = 0;

  // The budget for joining inputs that take about `work` nanoseconds to read.
  static JoinBudget for_work(double work, uint64_t most_listed);
};

// Lists the pairs of every bushy tree if they fit the budget for listing. Otherwise it lists those
// of the trees over a few good orders of the relations or, failing that, of the greedy tree. If
// there are too many to cost, it keeps the trees with the fewest intermediate rows. The last pair
// joins all relations.
Enumeration enumerate_joins(const Hypergraph& graph, SetRows rows, JoinBudget budget);

// One tree, made by always taking the join with the fewest rows.
Enumeration greedy_joins(const Hypergraph& graph, SetRows rows);

// One tree, which starts from the first relation and always adds the earliest relation that can be
// joined.
Enumeration joins_as_written(const Hypergraph& graph);

}  // namespace sextant
