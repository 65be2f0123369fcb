#pragma once

#include <string>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// The plan as one page that loads nothing. The context has traced its estimates and taken notes.
// Histograms show values of users' data.
std::string render_html(const PlanContext& context, const PhysicalPlan& plan, bool with_histograms);

}  // namespace sextant
