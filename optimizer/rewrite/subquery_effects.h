#pragma once

#include "optimizer/ir/plan_builder.h"

#include "optimizer/ir/plan_context.h"

// Finds a subquery's errors and volatile calls. These are what can change the outcome when a rule
// changes where or how often the subquery runs.

namespace sextant {

// Whether the node is the Single or Mark join of a subquery in an expression. Such a join keeps
// each left row.
bool joins_expression_subquery(const LogicalNode* node);

// The columns that such a join adds.
ColumnSet subquery_outputs(const LogicalNode* join);

// Whether the node is a Single join that may find a second match, which is an error.
bool may_match_twice(PlanBuilder& builder, const LogicalNode* node);

// Whether the node is a Series whose step may be zero, which is an error.
bool may_step_by_zero(const LogicalNode* node);

// Whether one of the operator's own expressions can fail. Overflow past 38 digits in a decimal
// aggregate, or in arithmetic on its result, is not counted. Otherwise a subquery such as SELECT
// 0.2 * avg(x) would count as failing, and get a worse plan.
bool has_failing_expr(const LogicalNode* node);

// Whether anything in the subtree can raise an error.
bool can_fail(PlanBuilder& builder, const LogicalNode* root);

// Whether the node joins a subquery, in an expression or LATERAL, that can raise an error.
bool joins_failing_subquery(PlanBuilder& builder, const LogicalNode* node);

// Whether the node joins an uncorrelated subquery in an expression. Such a subquery runs once in a
// statement, even inside another subquery that runs for each row.
bool runs_subquery_once(const LogicalNode* node);

// Whether each run of the subtree evaluates a volatile call anew. A call inside a subquery or a
// recursion that runs only once does not count.
bool draws_in_each_run(const LogicalNode* root);

// Whether the query is native to an engine that has QueryForms::mistakes_subqueries. A correct
// rewrite could then give another answer than that engine gives for the original.
bool engine_mistakes_subqueries(const PlanContext& context);

}  // namespace sextant
