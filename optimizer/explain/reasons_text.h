#pragma once

#include <string>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Why the plan is as it is: what each rule changed, and the runners-up of each join. The context
// has taken notes.
std::string render_reasons(const PlanContext& context, const PhysicalPlan& plan);

// A join's options, one a line.
std::string options_text(const PlanNode& join);

}  // namespace sextant
