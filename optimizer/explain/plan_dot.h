#pragma once

#include <string>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// The plan as a graph for Graphviz, with a cluster for each fragment.
std::string render_dot(const PlanContext& context, const PhysicalPlan& plan);

}  // namespace sextant
