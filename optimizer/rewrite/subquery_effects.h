#pragma once

#include "optimizer/ir/plan_builder.h"

#include "optimizer/ir/plan_context.h"

// What can show, beside its rows, of where and how often a subquery runs: errors and volatile
// calls.

namespace sextant {

// Whether it is the Single or Mark join of a subquery in an expression. These keep each left row.
bool joins_expression_subquery(const LogicalNode* node);

// The columns that such a join adds.
ColumnSet subquery_outputs(const LogicalNode* join);

// Whether it is a Single join that may find a second match, which is an error.
bool may_match_twice(PlanBuilder& builder, const LogicalNode* node);

// Whether it is a Series whose step may be zero, which is an error.
bool may_step_by_zero(const LogicalNode* node);

// Whether one of the operator's own expressions can fail. A decimal aggregate that outgrows 38
// digits does not count, nor does arithmetic on it that does: that would cost 0.2 * avg(x) its
// plan.
bool has_failing_expr(const LogicalNode* node);

// Whether anything in the subtree can raise an error.
bool can_fail(PlanBuilder& builder, const LogicalNode* root);

// Whether the node joins a subquery, in an expression or LATERAL, that can raise an error.
bool joins_failing_subquery(PlanBuilder& builder, const LogicalNode* node);

// Whether it joins an uncorrelated subquery in an expression. That runs once in a statement, even
// inside another that runs for each row.
bool runs_subquery_once(const LogicalNode* node);

// Whether each run of the subtree makes volatile calls of its own.
bool draws_in_each_run(const LogicalNode* root);

// Whether the query goes back to an engine that has QueryForms::mistakes_subqueries. A right answer
// would then not be the engine's own.
bool engine_mistakes_subqueries(const PlanContext& context);

}  // namespace sextant
