#pragma once

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Whether `plan` should clearly beat what the engine makes of the query as it was bound. That is
// found by planning it again with only the rules and the join ordering of the engine's own
// optimizer. The profile must have a SQL target.
bool expects_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan);

}  // namespace sextant
