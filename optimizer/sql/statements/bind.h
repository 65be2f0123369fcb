#pragma once

#include <span>
#include <string_view>

#include "optimizer/ir/plan_context.h"
#include "optimizer/sql/parse/parse.h"
#include "optimizer/sql/statement.h"

namespace sextant::sql {

// Resolves names in the context's catalog and builds queries with its builder. The result does not
// point into `statement`. Errors carry a position. Needs a stack of kPlannerStackBytes.
//
// `parameters` are the values of $1, $2 and so on; text is read as the type that its context wants.
// With none given, each $n stays a parameter in the plan.
Statement bind_statement(PlanContext& context, const ParsedStatement& statement,
                         std::span<const Value> parameters = {});

// Parses and binds text that has to be a query.
LogicalQuery bind_query(PlanContext& context, std::string_view text,
                        std::span<const Value> parameters = {});

// Like bind_query(), but for the engine of the context's profile. A query in that engine's own
// dialect is bound with the engine's semantics, and may be part of an INSERT or a CREATE TABLE AS.
// With `wants_sql` it may also hold constructs that a plan cannot express, and its SQL is then the
// original text.
LogicalQuery bind_for_engine(PlanContext& context, std::string_view text,
                             std::span<const Value> parameters, bool wants_sql);

// Returns the value of a column that an inserted row leaves out: its default, or NULL.
const Expr* bind_default(PlanContext& context, const Column& column);

}  // namespace sextant::sql
