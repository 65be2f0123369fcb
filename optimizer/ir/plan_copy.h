#pragma once

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Copies a subtree, giving each column that it defines a fresh id, and adds those to `renamed`.
// Outer columns are replaced as `renamed` already says.
const LogicalNode* copy_subtree(PlanBuilder& builder, const LogicalNode* root,
                                Substitution& renamed);

// The node over other inputs, with the columns that it names replaced by other columns.
const LogicalNode* rename_columns(PlanBuilder& builder, const LogicalNode* node,
                                  LogicalInputs inputs, const Substitution& renamed);

// Makes a subtree without outer columns a CTE, and gives a scan of that with the subtree's columns.
const LogicalNode* share_subtree(PlanBuilder& builder, LogicalQuery& query, const LogicalNode* root,
                                 std::string_view name);

}  // namespace sextant
