#pragma once

#include <string>

#include "optimizer/ir/plan_builder.h"

namespace sextant {

// The logical query as an indented tree, its CTEs first.
std::string render_text(const PlanBuilder& builder, const LogicalQuery& query);

}  // namespace sextant
