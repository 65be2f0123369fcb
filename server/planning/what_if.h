#pragma once

#include "optimizer/ir/plan_context.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// Applies a hypothetical change of a table's indexes, distribution or statistics to this request's
// copy of the catalog. Throws NotFound or InvalidArgument.
void suppose(PlanningInputs& inputs, const v1::WhatIf& change);

}  // namespace sextant::server
