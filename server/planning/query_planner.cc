#include "server/planning/query_planner.h"

#include "optimizer/dialects/profiles.h"
#include "optimizer/planner/planner.h"
#include "server/access/policy.h"

namespace sextant::server {

PlanningInputs QueryPlanner::inputs_for(const Call& call, Settings settings,
                                        std::string_view engine) {
  const bool uses_rows = may(call.caller, kEstimateFromRows);
  PlanningInputs inputs{.catalog = uses_rows ? store_.snapshot() : coarse_catalog_.of(store_),
                        .settings = std::move(settings),
                        .limits = options_.query_limits,
                        .check_cancelled = [&call] { call.check(); }};
  inputs.profile = find_profile(inputs.catalog, engine);
  if (inputs.settings.feedback != FeedbackMode::Off)
    inputs.learned_rows = feedback_.learned_for(call.caller);
  return inputs;
}

PhysicalPlan QueryPlanner::plan(const Caller& caller, PlanContext& context, LogicalQuery query,
                                StageClock& clock) {
  if (planner_pool_.runs_this_thread() && sampling_.would_read(context, options_))
    throw StartAgainOn(sampler_pool_);
  sampling_.prepare(caller, context, store_, options_);
  return plan_query(context, std::move(query), [&](std::string_view stage) { clock.done(stage); });
}

}  // namespace sextant::server
