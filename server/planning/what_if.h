#pragma once

#include "optimizer/ir/plan_context.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// Changes a table in the request's own catalog. Throws NotFound or InvalidArgument.
void suppose(PlanningInputs& inputs, const v1::WhatIf& change);

}  // namespace sextant::server
