#pragma once

#include "optimizer/search/joins/join_problem.h"

// What a runtime filter saves in the operators between its scan and its join.
//
// In `(SELECT store, sum(amount) FROM sales GROUP BY store) JOIN stores`, the join may send the
// keys of the stores that qualify down to the scan of sales. If those are a tenth of all stores,
// the grouping gets a tenth of the rows, and nine tenths of its cost are saved.

namespace sextant {

// The first column of the probing side on which the join can filter, or kNoColumn. If that side's
// plan is given, the column has to come from one of its scans.
ColumnId filtered_column(const JoinShape& shape, JoinSide build, const PlanNode* probing);

// The part of the plan's cost, above the column's scan, that is proportional to the rows which that
// scan emits.
Cost cost_above_scan(const PlanNode* plan, ColumnId column);

// A copy of the plan, with the rows and costs that it has if the column's scan emits only this
// fraction of its rows.
const PlanNode* with_filtered_scan(Arena& arena, const PlanNode* plan, ColumnId column,
                                   double fraction);

}  // namespace sextant
