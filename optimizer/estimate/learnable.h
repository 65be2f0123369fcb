#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/ir/physical.h"

namespace sextant {

// By node id: the node's fingerprint, or 0 where the rows that it gives as it runs may be fewer
// than it has. A limit above it may stop it, and a runtime filter or a top-k bound may thin its
// input.
std::vector<uint64_t> learnable_fingerprints(const PhysicalPlan& plan);

}  // namespace sextant
