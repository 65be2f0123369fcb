#pragma once

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Whether `plan` should clearly beat the engine's own plan for the query `bound`. The engine's plan
// is predicted by planning the query again, with only the rules and the join ordering of the
// engine's optimizer. With `use_plan = measured`, `plan` must also cost no more than the engine's
// when the estimates are far off.
bool expects_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan);

// How many times faster `plan` is than the engine's own, by that comparison. At least 1.
double estimated_gain(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan);

}  // namespace sextant
