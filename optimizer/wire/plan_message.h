#pragma once

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"
#include "sextant/v1/planner.pb.h"

namespace sextant {

// Fills in every field of the response that follows from the plan and its context. Columns are
// renumbered without gaps. Needs a stack of kPlannerStackBytes.
void write_plan(const PlanContext& context, const PhysicalPlan& plan, v1::PlanResponse& out);

}  // namespace sextant
