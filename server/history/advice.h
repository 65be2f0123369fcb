#pragma once

#include <optional>

#include "optimizer/planner/candidates.h"
#include "server/call.h"
#include "server/history/history_area.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// Fills in the response's SQL and, if the caller measures its runs, the advice. It does not change
// the history. Gives the candidate that the SQL was written from, or nothing if that is simply the
// cheapest plan.
std::optional<Candidate> advise_sql(HistoryArea& area, const Call& call,
                                    const v1::PlanRequest& request, PlanContext& context,
                                    const LogicalQuery& bound, const PhysicalPlan& plan,
                                    v1::PlanResponse& response);

}  // namespace sextant::server
