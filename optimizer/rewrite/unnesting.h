#pragma once

#include <span>
#include <vector>

#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Turns a dependent join into a plain one by lifting the correlated conditions out of its right
// input. Returns nullptr if they cannot all be lifted.
const LogicalNode* unnest_directly(PlanBuilder& builder, const LogicalNode* join);

// Turns a dependent join into a plain one, by running its right input once over all the distinct
// values of the columns that it reads. The left input may have no outer columns, other than a
// recursion's work table. It becomes a CTE of the query, unless it reads such a table. Dependent
// joins inside the right input remain.
const LogicalNode* unnest_over_domain(PlanBuilder& builder, const LogicalNode* join,
                                      LogicalQuery& query);

// Avoids the count bug. An aggregation without keys gives a row even for an empty input, and a
// count in that row is 0. After unnesting, it is a grouping below a left join, which gives NULL
// there instead. So the grouping computes `calls` in place of the originals, and `repairs`,
// computed above the join, turn each count's NULL back into 0.
struct OuterJoinedCalls {
  std::vector<AggregateCall> calls;
  std::vector<Assignment> repairs;

  OuterJoinedCalls(PlanBuilder& builder, std::span<const AggregateCall> originals);
};

}  // namespace sextant
