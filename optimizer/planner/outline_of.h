#pragma once

#include "optimizer/ir/outline.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// The outline of a plan that `attempt` made for rendering as SQL: its cost-based rewrites and its
// joins.
Outline outline_of(const PlanContext& attempt, const PhysicalPlan& plan);

}  // namespace sextant
