#pragma once

#include <cstdint>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Each gives the plan with its sources and probes filled in, numbering them from `count` on.

const PlanNode* attach_runtime_filters(PlanContext& context, const PlanNode* root, uint32_t& count);
const PlanNode* attach_top_k_bounds(PlanContext& context, const PlanNode* root, uint32_t& count);

// The node with another operator or other inputs.
inline const PlanNode* copy_with(Arena& arena, const PlanNode* node, PhysicalOp op,
                                 PlanInputs inputs) {
  auto* copy = arena.make<PlanNode>(*node);
  copy->op = std::move(op);
  copy->inputs = arena.copy(inputs);
  return copy;
}

}  // namespace sextant
