#pragma once

#include "optimizer/ir/plan_context.h"

namespace sextant {

// The rule remove_unused_join. A join is unnecessary if one input supplies none of the needed
// columns, and lets each row of the other input through exactly once. Returns what to use in its
// place, or nullptr if the join has to stay.
//
//   Before: SELECT s.total FROM sale s JOIN shop ON shop.id = s.shop
//   After:  SELECT total FROM sale WHERE shop IS NOT NULL   -- if sale.shop references shop.id
const LogicalNode* without_unused_input(PlanContext& context, const LogicalNode* join,
                                        const ColumnSet& needed);

}  // namespace sextant
