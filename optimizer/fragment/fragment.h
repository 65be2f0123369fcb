#pragma once

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"
#include "optimizer/search/search.h"

namespace sextant {

// Attaches runtime filters and top-k bounds to the scans, numbers the nodes, and cuts the plan into
// fragments at its motions.
PhysicalPlan cut_into_fragments(PlanContext& context, const LogicalQuery& query,
                                const PlanTree& tree);

}  // namespace sextant
