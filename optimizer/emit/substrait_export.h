#pragma once

#include <string>

#include "optimizer/emit/chosen_tree.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Returns the plan's chosen tree as Substrait, in protobuf's binary form. It is written as
// DataFusion reads it if the profile has that dialect, and otherwise by the specification. Throws
// Unimplemented, naming the construct, if the meaning cannot be kept. Needs a stack of
// kPlannerStackBytes.
std::string export_substrait(PlanContext& context, const PhysicalPlan& plan);
std::string export_substrait(PlanContext& context, const ChosenTree& tree);

}  // namespace sextant
