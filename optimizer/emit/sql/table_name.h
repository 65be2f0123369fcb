#pragma once

#include "optimizer/dialects/target.h"
#include "optimizer/ir/plan_context.h"

namespace sextant::sql_out {

// What the SQL of a plan calls the table. Throws Unimplemented if no one name is sure to be right.
NameParts table_name(const PlanContext& context, const Target& target, const Table& table);

}  // namespace sextant::sql_out
