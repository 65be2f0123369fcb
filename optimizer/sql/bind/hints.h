#pragma once

#include "optimizer/ir/plan_context.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

// Adds the hints of each /*+ ... */ comment in a statement that has been bound. An invalid hint
// gets only a warning, since it may be meant for an engine.
void read_hint_comments(PlanContext& context, const Source& source);

// Adds the hint for `TABLE OPTION (option [index])` on one mention of a table.
void add_table_option(PlanContext& context, const TableRef& table, std::string_view option,
                      std::string_view index);

}  // namespace sextant::sql
