#pragma once

#include "optimizer/ir/plan_context.h"

// As written, a subquery runs only for the outer rows that ask for it, and computes only on the
// inner rows that match them. Unnested, it would compute on all of them, and could raise an error
// that the query is sure to avoid:
//
//   SELECT CASE WHEN NOT void THEN (SELECT sum(amount / qty) FROM line WHERE invoice = i.id) END
//   FROM invoice i
//
// must not divide by the zero in a line of a void invoice. So before unnesting, these steps write
// into the plan what spares those rows, in a form that no later rule or join order can undo. They
// run in this order, on a query with a subquery that can fail, once the unread subqueries are gone.

namespace sextant {

// Moves each predicate to the rows that it is about, so that outer rows are filtered before their
// subqueries run, and inner rows are matched before anything is computed on them.
const LogicalNode* filter_before_subqueries(PlanBuilder& builder, const LogicalNode* root);

// Keeps a subquery in a branch of CASE, COALESCE, AND or OR from the rows that do not reach the
// branch. `shown` are the root's columns that are read on every row.
const LogicalNode* guard_branch_subqueries(PlanBuilder& builder, const LogicalNode* root,
                                           const ColumnSet& shown);

// Moves a correlated subquery that can fail above the limits, filters and joins that do not read
// it.
const LogicalNode* postpone_subqueries(PlanBuilder& builder, const LogicalNode* root);

// Ties what can fail inside a subquery to the correlated conditions that select its rows.
const LogicalNode* guard_inner_rows(PlanBuilder& builder, const LogicalNode* root);

}  // namespace sextant
