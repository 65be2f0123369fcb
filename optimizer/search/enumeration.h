#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/search/hypergraph.h"

namespace sextant {

// Indexes into Enumeration::sets. A pair stands for both of its orders.
struct JoinPair {
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t joined = 0;
};

enum class EnumerationMethod : uint8_t { Exhaustive, Linearized, Greedy, AsWritten };

// The joins that the search is to cost.
struct Enumeration {
  EnumerationMethod method = EnumerationMethod::Exhaustive;
  std::vector<RelationSet> sets;  // starting with the single relations, in their order
  std::vector<JoinPair> pairs;    // every pair that makes a set comes before any that uses it
};

// Every bushy tree if that takes no more than `budget` pairs; else every tree that keeps the greedy
// one's order of relations, if that fits; else the greedy tree. The last pair joins all relations.
Enumeration enumerate_joins(const Hypergraph& graph, SetRows rows, uint64_t budget);

// One tree, which grows from the first relation by always joining the earliest that it can.
Enumeration joins_as_written(const Hypergraph& graph);

}  // namespace sextant
