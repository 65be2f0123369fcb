#pragma once

#include "optimizer/ir/outline.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// The choices and joins of a plan that this attempt has made for SQL.
Outline outline_of(const PlanContext& attempt, const PhysicalPlan& plan);

}  // namespace sextant
