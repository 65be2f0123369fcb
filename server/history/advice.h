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

// Which forms of a query the history would have run, and in what order.
struct RunPlan {
  history::Ticket ticket;
  std::vector<history::Step> steps;  // none if it leaves the choice to cost

  // The same for two run plans that need the same SQL in their responses.
  std::string forms_key() const;
};

// What cost says of the cheapest plan, if it was asked.
struct CostVerdict {
  std::optional<bool> expects_gain;
  history::StoredCandidate cheapest;
};

struct PlannedQuery {
  PlanContext& context;
  const LogicalQuery& bound;
  const PhysicalPlan& plan;  // the cheapest
  std::string_view shape;    // see sql::shape_text; empty unless the plan is to become SQL
};

struct SqlAdvice {
  std::optional<Candidate> candidate;  // that the SQL is written from, unless it is the cheapest
  CostVerdict verdict;
  // These let the plan cache give the same advice again. The situation is the ticket before the
  // history was consulted; there is none if the history has no say.
  bool is_repeatable = true;
  std::optional<history::Ticket> situation;
  std::string forms_key;
};

// Fills in the response's SQL and, if the caller measures its runs, the advice. It does not change
// the history. `expects_gain` spares costing the engine's own plan, if it is known.
SqlAdvice advise_sql(HistoryArea& area, const Call& call, const v1::PlanRequest& request,
                     const PlannedQuery& query, std::optional<bool> expects_gain,
                     v1::PlanResponse& response);

// Nothing if the history wants a new candidate, which takes planning.
std::optional<RunPlan> advise_without_planning(HistoryArea& area, const Call& call,
                                               const v1::PlanRequest& request,
                                               const history::Ticket& situation,
                                               bool has_side_effects);

// Completes a response that has the SQL of the run plan's forms.
void write_advice(HistoryArea& area, const Call& call, const v1::PlanRequest& request, RunPlan& run,
                  const CostVerdict& verdict, v1::PlanResponse& response);

}  // namespace sextant::server
