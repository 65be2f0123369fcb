#pragma once

#include "optimizer/ir/plan_context.h"

// As written, a subquery runs only for the outer rows that ask for it, and computes only on the
// inner rows that match them. Unnested, it would compute on all of them, and could raise an error
// that the query is sure to avoid:
//
//   SELECT CASE WHEN NOT void THEN (SELECT sum(amount / qty) FROM line WHERE invoice = i.id) END
//   FROM invoice i
//
// This query must not divide by a zero in a line of a void invoice. So before unnesting, the steps
// below write the protection of such rows into the plan, in a form that no later rule or join order
// can undo. Each step's file shows a query before and after.
//
// If a query has a subquery that can fail, its unread subqueries are dropped, and the steps then
// run in the order below. Any other query gets only guard_branch_subqueries, and only if it has a
// volatile call.

namespace sextant {

// Moves each predicate down to the input that it reads, so that outer rows are filtered before
// their subqueries run, and inner rows are matched before anything is computed on them.
const LogicalNode* filter_before_subqueries(PlanBuilder& builder, const LogicalNode* root);

// Makes a subquery in a branch of CASE, COALESCE, AND or OR run only for the rows that reach the
// branch. `shown` holds the root's columns that are read on every row.
const LogicalNode* guard_branch_subqueries(PlanBuilder& builder, const LogicalNode* root,
                                           const ColumnSet& shown);

// Moves a correlated subquery that can fail above the limits, filters and joins that do not read
// it.
const LogicalNode* postpone_subqueries(PlanBuilder& builder, const LogicalNode* root);

// Wraps each expression that can fail inside a subquery in a CASE on the correlated conditions that
// select its rows.
const LogicalNode* guard_inner_rows(PlanBuilder& builder, const LogicalNode* root);

}  // namespace sextant
