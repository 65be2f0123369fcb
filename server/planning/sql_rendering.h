#pragma once

#include <optional>

#include "optimizer/emit/sql_bundle.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// Nothing unless it asks for SQL. Throws InvalidArgument if it asks for both kinds.
std::optional<SqlMode> sql_mode_of(const v1::PlanRequest& request);

// The statement writes, or may, and so must start once.
bool has_side_effects(const PlanContext& context);

// Whether the plan is to run in place of the query as written, where no history decides that.
bool is_advised_by_cost(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan);

// All but `keep_original`.
void write_bundle(const PlanContext& context, const SqlBundle& bundle, v1::SqlBundle& out);

void write_sql_by_cost(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
                       SqlMode mode, v1::SqlBundle& out);

}  // namespace sextant::server
