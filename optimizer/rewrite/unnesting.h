#pragma once

#include <span>
#include <vector>

#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Turns a dependent join into a plain one by lifting the correlated conditions out of its right
// input. nullptr if they cannot all be lifted.
const LogicalNode* unnest_directly(PlanBuilder& builder, const LogicalNode* join);

// Turns any dependent join whose left input has no outer columns into a plain one, by running its
// right input once over all the distinct values of the columns that it reads. The left input
// becomes a CTE of the query, unless it reads a work table. Dependent joins inside the right input
// remain.
const LogicalNode* unnest_over_domain(PlanBuilder& builder, const LogicalNode* join,
                                      LogicalQuery& query);

// An aggregation without keys gives a row even for no input; once it is grouped and outer-joined,
// that row is all NULL. `calls` are to replace the originals, and `repairs`, computed above the
// join, give the counts their zero back.
struct OuterJoinedCalls {
  std::vector<AggregateCall> calls;
  std::vector<Assignment> repairs;

  OuterJoinedCalls(PlanBuilder& builder, std::span<const AggregateCall> originals);
};

}  // namespace sextant
