#pragma once

#include <string>

#include "optimizer/ir/plan_builder.h"

namespace sextant {

// The logical query as an indented tree, its CTEs first.
std::string render_text(const PlanBuilder& builder, const LogicalQuery& query);

// Returns the lines of render_text() that differ, marked - or +, with a little context.
std::string render_change(const PlanBuilder& builder, const LogicalQuery& before,
                          const LogicalQuery& after);
std::string render_change(const PlanBuilder& builder, const LogicalNode* before,
                          const LogicalNode* after);

}  // namespace sextant
