#pragma once

#include <string>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Renders the plan as one self-contained HTML page. The plan must have been made with estimates
// traced and notes enabled. Histograms reveal values from users' data, and so are optional.
std::string render_html(const PlanContext& context, const PhysicalPlan& plan, bool with_histograms);

}  // namespace sextant
