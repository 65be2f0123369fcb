#pragma once

#include <optional>
#include <string>
#include <vector>

#include "optimizer/planner/candidates.h"
#include "server/call.h"
#include "server/history/history_area.h"
#include "sextant/v1/planner.pb.h"
#include "statsstore/history/policy.h"

namespace sextant::server {

// The plan history's advice on which forms of a query to run, and in what order.
struct RunPlan {
  history::Ticket ticket;
  std::vector<history::Step> steps;  // empty if the history leaves the choice to estimated cost

  // A key for the plan cache. Two run plans have equal keys if their responses need the same SQL.
  std::string forms_key() const;
};

// Whether, by estimated cost, the cheapest plan should run instead of the query as written.
// `expects_gain` is absent if that was not evaluated. `cheapest` is set only if a gain is expected.
struct CostVerdict {
  std::optional<bool> expects_gain;
  history::StoredCandidate cheapest;
};

struct PlannedQuery {
  PlanContext& context;
  const LogicalQuery& bound;
  const PhysicalPlan& plan;  // the cheapest plan
  std::string_view shape;    // see sql::shape_text; empty unless the plan is to become SQL
};

struct SqlAdvice {
  // The candidate that the SQL was written from. If absent, the SQL is that of the cheapest plan.
  std::optional<Candidate> candidate;
  CostVerdict verdict;
  // The remaining fields let the plan cache repeat this advice. `situation` is the ticket as it was
  // before the history was consulted, and is absent if the history does not apply to the request.
  bool is_repeatable = true;
  std::optional<history::Ticket> situation;
  std::string forms_key;
};

// Fills in the response's SQL and, if the caller measures its runs, the advice. The history is not
// changed. Passing `expects_gain`, if it is already known, avoids costing the engine's own plan.
SqlAdvice advise_sql(HistoryArea& area, const Call& call, const v1::PlanRequest& request,
                     const PlannedQuery& query, std::optional<bool> expects_gain,
                     v1::PlanResponse& response);

// Consults the history for a cached request. Returns nothing if the history wants a new candidate,
// since making one takes planning.
std::optional<RunPlan> advise_without_planning(HistoryArea& area, const Call& call,
                                               const v1::PlanRequest& request,
                                               const history::Ticket& situation,
                                               bool has_side_effects);

// Sets `keep_original` and the advice in a response that already has the SQL of the forms in `run`.
void write_advice(HistoryArea& area, const Call& call, const v1::PlanRequest& request, RunPlan& run,
                  const CostVerdict& verdict, v1::PlanResponse& response);

}  // namespace sextant::server
