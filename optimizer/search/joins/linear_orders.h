#pragma once

#include "optimizer/search/joins/hypergraph.h"

namespace sextant {

// Finds at most `wanted` good orders of all the relations, for the linearized search. A chain is a
// tree of joins that adds one relation at a time. Each order lists one chain with few intermediate
// rows, or two such chains one after the other. Chains are found by a beam search, which keeps the
// best `width` sets of each size.
std::vector<std::vector<size_t>> linear_orders(const Hypergraph& graph, SetRows rows, size_t width,
                                               size_t wanted);

}  // namespace sextant
