#pragma once

#include <string>
#include <vector>

#include "optimizer/ir/plan_context.h"

namespace sextant {

// The predicate of each of the context's traced estimates.
std::vector<std::string> traced_predicates(const PlanContext& context);

// Renders one traced estimate for people to read.
std::string render_trace(const PlanContext& context, const TracedEstimate& estimate);
// Renders all of the context's traced estimates.
std::string render_trace(const PlanContext& context);

}  // namespace sextant
