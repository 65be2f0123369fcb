#pragma once

#include <string>
#include <string_view>

#include "optimizer/ir/plan_context.h"
#include "sextant/v1/planner.pb.h"

// A planning problem as one file: a sextant.store.v1.Dump in JSON.

namespace sextant::server {

// What the want of values has done, given two outcomes that differ.
std::string effect_of_values(std::string outcome, std::string without_values);

// `outcome` is the plan as text, or the error. The context has taken notes.
void write_dump(const PlanContext& context, const v1::PlanRequest& request,
                std::string_view outcome, bool with_values, v1::PlanResponse& response);

struct Problem {
  PlanningInputs inputs;
  v1::PlanRequest request;
  std::string plan;           // the outcome on the server
  bool plan_differs = false;  // for want of values
};

// Throws InvalidArgument.
Problem read_dump(std::string_view json);

}  // namespace sextant::server
