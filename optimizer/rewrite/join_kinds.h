#pragma once

#include "optimizer/ir/plan_context.h"

namespace sextant {

// Turns a join into one that is freer to move, given the predicates that will filter its output and
// the columns whose NULLs something above discards. Removes the predicates that the new join
// enforces. Gives the node itself, another join, or a projection over one.
const LogicalNode* strengthen_join(PlanContext& context, const LogicalNode* join,
                                   ExprVector& predicates, const ColumnSet& nulls_discarded);

}  // namespace sextant
