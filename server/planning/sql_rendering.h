#pragma once

#include <optional>

#include "optimizer/emit/sql_bundle.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// Returns the kind of SQL that the request asks for, if any. Throws InvalidArgument if it asks for
// both kinds.
std::optional<SqlMode> sql_mode_of(const v1::PlanRequest& request);

// Whether the statement writes or may have other side effects, and so must not be started twice.
bool has_side_effects(const PlanContext& context);

// Whether the plan should run instead of the query as written, when the plan history does not
// decide that.
bool is_advised_by_cost(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan);

// Fills in every field of `out` except `keep_original`.
void write_bundle(const PlanContext& context, const SqlBundle& bundle, v1::SqlBundle& out);

void write_sql_by_cost(PlanContext& context, const LogicalQuery& bound, const PhysicalPlan& plan,
                       SqlMode mode, v1::SqlBundle& out);

}  // namespace sextant::server
