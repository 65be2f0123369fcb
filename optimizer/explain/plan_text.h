#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// What one node did when the plan ran, over all its instances.
struct NodeActuals {
  uint64_t rows = 0;
  uint64_t nanos = 0;  // in the node itself, summed over threads
};

struct TextOptions {
  bool costs = true;
  std::span<const NodeActuals> actuals;  // by node id; empty if the plan has not run
};

// The plan for people to read, a fragment at a time.
std::string render_text(const PlanContext& context, const PhysicalPlan& plan,
                        const TextOptions& options = {});

}  // namespace sextant
