#pragma once

#include "server/call.h"
#include "server/history/history_area.h"
#include "server/metrics.h"
#include "server/planning/query_planner.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// What the Plan call uses. State that belongs to that call alone can be a member here, since the
// server has one of these and it outlives every request.
struct PlanningArea {
  QueryPlanner& planner;
  HistoryArea& history;
  Metrics& metrics;
};

void answer(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
            v1::PlanResponse& response);

// Plans a dump's request again, with these renderings and settings. Throws InvalidArgument if the
// dump is damaged.
v1::PlanResponse replay(std::string_view dump, const v1::PlanRequest& wishes);

}  // namespace sextant::server
