#pragma once

#include "optimizer/search/joins/join_problem.h"

// What a runtime filter does to the estimates between its scan and its join.

namespace sextant {

// The first column of the probing side on which the join can filter, or kNoColumn. If that side's
// plan is given, the column has to come from one of its scans.
ColumnId filtered_column(const JoinShape& shape, JoinSide build, const PlanNode* probing);

// What the plan spends in proportion to the rows of the scan that the column comes from.
Cost cost_above_scan(const PlanNode* plan, ColumnId column);

// The plan with only that fraction of those rows.
const PlanNode* thinned(Arena& arena, const PlanNode* plan, ColumnId column, double fraction);

}  // namespace sextant
