#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/ir/physical.h"
#include "optimizer/search/joins/hypergraph.h"

namespace sextant {

// Indexes into Enumeration::sets. A pair stands for both of its orders.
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
  uint64_t listed = 0;            // pairs, before the best were kept
};

// How many join pairs the search may list, and how many of them it may cost. Listing a pair is far
// quicker than costing it.
struct JoinBudget {
  uint64_t listed = 0;
  uint64_t costed = 0;

  // For joins over inputs that take about so many nanoseconds to read.
  static JoinBudget for_work(double work, uint64_t most_listed);
};

// Lists every bushy tree if that fits the budget; else the trees over a few good orders of the
// relations, if those fit; else the greedy tree. Keeps the best of them by their intermediate rows.
// The last pair joins all relations.
Enumeration enumerate_joins(const Hypergraph& graph, SetRows rows, JoinBudget budget);

// One tree, made by always taking the join with the fewest rows.
Enumeration greedy_joins(const Hypergraph& graph, SetRows rows);

// One tree, which grows from the first relation by always joining the earliest that it can.
Enumeration joins_as_written(const Hypergraph& graph);

}  // namespace sextant
