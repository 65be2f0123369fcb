#pragma once

#include <string>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Explains the plan: what each rule changed, and the runners-up for each join. The plan must have
// been made with PlanContext::notes enabled.
std::string render_reasons(const PlanContext& context, const PhysicalPlan& plan);

// Lists the ways that were costed for a join, one on each line.
std::string options_text(const PlanNode& join);

}  // namespace sextant
