#pragma once

#include <cstdint>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Each of these returns the plan with its filters or bounds attached, both to the operators that
// produce them and to the scans that apply them. They are numbered from `count`, which is advanced.

const PlanNode* attach_runtime_filters(PlanContext& context, const PlanNode* root, uint32_t& count);
const PlanNode* attach_top_k_bounds(PlanContext& context, const PlanNode* root, uint32_t& count);

// A copy of the node with another operator or other inputs.
inline const PlanNode* copy_with(Arena& arena, const PlanNode* node, PhysicalOp op,
                                 PlanInputs inputs) {
  auto* copy = arena.make<PlanNode>(*node);
  copy->op = std::move(op);
  copy->inputs = arena.copy(inputs);
  return copy;
}

}  // namespace sextant
