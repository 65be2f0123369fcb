#pragma once

#include "optimizer/search/joins/hypergraph.h"

namespace sextant {

// At most `wanted` orders of all the relations, each that of two chains of joins with few
// intermediate rows. The search for chains carries on `width` sets of each size.
std::vector<std::vector<size_t>> linear_orders(const Hypergraph& graph, SetRows rows, size_t width,
                                               size_t wanted);

}  // namespace sextant
