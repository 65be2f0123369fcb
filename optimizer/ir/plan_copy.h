#pragma once

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Copies a subtree. Each column that it defines gets a fresh id, and the mapping from the old id to
// the new is added to `renamed`. Outer columns are replaced according to what `renamed` already
// holds.
const LogicalNode* copy_subtree(PlanBuilder& builder, const LogicalNode* root,
                                Substitution& renamed);

// A copy of the node over other inputs, in which the columns that it names are replaced according
// to `renamed`.
const LogicalNode* rename_columns(PlanBuilder& builder, const LogicalNode* node,
                                  LogicalInputs inputs, const Substitution& renamed);

// Turns a subtree without outer columns into a CTE. Returns a scan of that CTE with the subtree's
// own column ids, so that it can take the subtree's place.
const LogicalNode* share_subtree(PlanBuilder& builder, LogicalQuery& query, const LogicalNode* root,
                                 std::string_view name);

}  // namespace sextant
