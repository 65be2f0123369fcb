#pragma once

#include <string>
#include <vector>

#include "optimizer/ir/plan_context.h"

namespace sextant {

// The predicate of each of the context's traced estimates.
std::vector<std::string> traced_predicates(const PlanContext& context);

// The traced estimates for people to read, one a line.
std::string render_trace(const PlanContext& context);

}  // namespace sextant
