#pragma once

#include <span>
#include <string_view>

#include "optimizer/ir/plan_context.h"
#include "optimizer/sql/parse/parse.h"
#include "optimizer/sql/statement.h"

namespace sextant::sql {

// Resolves names in the context's catalog and builds queries with its builder; the result does not
// point into `statement`. Errors carry a position. Wants a stack of kPlannerStackBytes.
//
// `parameters` are the values of $1, $2 and so on; text is read as the type that its context wants.
// With none given, each $n stays a parameter in the plan.
Statement bind_statement(PlanContext& context, const ParsedStatement& statement,
                         std::span<const Value> parameters = {});

// Parses and binds text that has to be a query.
LogicalQuery bind_query(PlanContext& context, std::string_view text,
                        std::span<const Value> parameters = {});

// The same for the engine of the context's profile. A query in that engine's own dialect is bound
// as the engine means it, and may stand within an INSERT or a CREATE TABLE AS. Only with
// `wants_sql` may it hold what a plan cannot express: its SQL is then the text as written.
LogicalQuery bind_for_engine(PlanContext& context, std::string_view text,
                             std::span<const Value> parameters, bool wants_sql);

// What a row gets where the column is left out: its default, or NULL.
const Expr* bind_default(PlanContext& context, const Column& column);

}  // namespace sextant::sql
