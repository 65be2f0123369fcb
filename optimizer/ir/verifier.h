#pragma once

#include <string_view>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Both throw Internal if the plan is malformed.

// Checks that every column is defined once and read only where it is visible, and types agree.
void verify(const PlanBuilder& builder, const LogicalQuery& query, std::string_view after_step);

// Checks that every node reads only what its inputs emit, and that rows move between processes only
// through motions.
void verify(const PhysicalPlan& plan);

}  // namespace sextant
