#pragma once

#include <string>

#include "optimizer/ir/plan_builder.h"

namespace sextant {

// The logical query as an indented tree, its CTEs first.
std::string render_text(const PlanBuilder& builder, const LogicalQuery& query);

// The lines of that text that differ, led by - or +, with a few around them.
std::string render_change(const PlanBuilder& builder, const LogicalQuery& before,
                          const LogicalQuery& after);
std::string render_change(const PlanBuilder& builder, const LogicalNode* before,
                          const LogicalNode* after);

}  // namespace sextant
