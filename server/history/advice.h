#pragma once

#include <optional>

#include "optimizer/planner/candidates.h"
#include "server/call.h"
#include "server/history/history_area.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// Fills in the response's SQL, and its advice if the caller measures. Changes no history. Gives the
// candidate that the SQL is, unless that is simply the cheapest plan.
std::optional<Candidate> advise_sql(HistoryArea& area, const Call& call,
                                    const v1::PlanRequest& request, PlanContext& context,
                                    const LogicalQuery& bound, const PhysicalPlan& plan,
                                    v1::PlanResponse& response);

}  // namespace sextant::server
