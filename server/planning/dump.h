#pragma once

#include <string>
#include <string_view>

#include "optimizer/ir/plan_context.h"
#include "sextant/v1/planner.pb.h"

// A dump is one file with all that is needed to plan a query again elsewhere: the request, and the
// tables, statistics and profile that it used. It is a sextant.store.v1.Dump in JSON.

namespace sextant::server {

// Words the warning for a dump that gives another outcome than the server's because users' values
// were left out of its statistics. The warning says whether the plan differs or only its estimates.
std::string effect_of_values(std::string outcome, std::string without_values);

// `outcome` is the plan as text, or the error message. `context.notes` must have been set before
// planning.
void write_dump(const PlanContext& context, const v1::PlanRequest& request,
                std::string_view outcome, bool with_values, v1::PlanResponse& response);

struct Problem {
  PlanningInputs inputs;
  v1::PlanRequest request;
  std::string plan;           // the outcome on the server
  bool plan_differs = false;  // the dump gives another outcome, since values were left out
};

// Throws InvalidArgument if the dump is damaged, and FailedPrecondition if its format is newer.
Problem read_dump(std::string_view json);

}  // namespace sextant::server
