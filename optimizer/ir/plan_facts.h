#pragma once

#include "optimizer/ir/facts.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// The recorded facts that can matter to this plan, together with the columns that the plan or the
// query uses.
//
// A constraint on a column that neither uses is left out. That column could be filled with values
// that satisfy the constraint and neither answer would change, so no proof can have needed it.
PlanFacts facts_of(const PlanBuilder& builder, const PhysicalPlan& plan);

}  // namespace sextant
