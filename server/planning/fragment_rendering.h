#pragma once

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

bool asks_for_fragment_queries(const v1::PlanRequest& request);

// Adds to each of the response's fragments its query, in the forms that the request asks for.
void write_fragment_queries(PlanContext& context, const PhysicalPlan& plan,
                            const v1::PlanRequest& request, v1::PlanResponse& response);

}  // namespace sextant::server
