#pragma once

#include "optimizer/ir/plan_context.h"

namespace sextant {

// If the needed columns can be had without the join, because one input adds none of them and lets
// each row of the other through exactly once: what to use in the join's place. Else nullptr.
const LogicalNode* without_unused_input(PlanContext& context, const LogicalNode* join,
                                        const ColumnSet& needed);

}  // namespace sextant
