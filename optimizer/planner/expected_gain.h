#pragma once

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Whether `plan` should clearly beat what the engine makes of the query as it was bound. That is
// found by planning it again with only the rules and the join ordering of the engine's own
// optimizer. With `use_plan = measured` the plan must also cost no more when the estimates are far
// off.
bool expects_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan);

// How many times faster `plan` is than the engine's own, by that comparison. At least 1.
double estimated_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan);

}  // namespace sextant
