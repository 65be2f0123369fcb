#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/ir/logical.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Told the name of each stage as it ends, so that a caller with a clock can time them.
using StageObserver = std::function<void(std::string_view stage)>;

// The names that `disabled_rules` may hold, besides "all".
std::vector<std::string_view> rule_names();
// Throws InvalidArgument, which speaks of `list`, for any other.
void check_rule_names(std::span<const std::string> names, std::string_view list);

// Rewrites, searches and cuts into fragments. Throws InvalidArgument for an unknown rule name in
// the settings. Wants a stack of kPlannerStackBytes.
PhysicalPlan plan_query(PlanContext& context, LogicalQuery query,
                        const StageObserver& stage_done = {});

}  // namespace sextant
