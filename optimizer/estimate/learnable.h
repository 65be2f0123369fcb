#pragma once

#include <cstdint>
#include <vector>

#include "optimizer/ir/physical.h"

namespace sextant {

// Gives each node's fingerprint, by node id, so that its actual rows can inform later estimates. It
// is 0 where a run may count fewer rows than the node logically has: a limit above may stop it
// early, and a runtime filter or a top-k bound may drop part of its input.
std::vector<uint64_t> learnable_fingerprints(const PhysicalPlan& plan);

}  // namespace sextant
