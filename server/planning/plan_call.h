#pragma once

#include "server/call.h"
#include "server/history/history_area.h"
#include "server/metrics.h"
#include "server/planning/plan_cache.h"
#include "server/planning/query_planner.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// What the Plan call uses. The server has one of these.
struct PlanningArea {
  QueryPlanner& planner;
  HistoryArea& history;
  Metrics& metrics;
  PlanCache cache;
};

// Answers the request if the plan cache has the whole response. Otherwise it returns false, and
// answer() must be called. It is quick and needs no deep stack, so any thread may call it.
bool answer_from_cache(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
                       v1::PlanResponse& response);

void answer(PlanningArea& area, const Call& call, const v1::PlanRequest& request,
            v1::PlanResponse& response);

// Plans a dump's request again, with the renderings and settings of `wishes`. Throws
// InvalidArgument if the dump is damaged.
v1::PlanResponse replay(std::string_view dump, const v1::PlanRequest& wishes);

}  // namespace sextant::server
