#pragma once

#include "optimizer/emit/sql_bundle.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// `bound` is the query that `plan` was made from.
void write_sql_bundle(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
                      SqlMode mode, v1::SqlBundle& out);

}  // namespace sextant::server
