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

// A callback that gets the name of each planning stage as it ends, so that the caller can time the
// stages.
using StageObserver = std::function<void(std::string_view stage)>;

// The names that `disabled_rules` may hold, besides "all".
std::vector<std::string_view> rule_names();
// Throws InvalidArgument for a name that is neither "all" nor in rule_names(). The message calls
// the list of names `list`.
void check_rule_names(std::span<const std::string> names, std::string_view list);

// Rewrites the query, searches for its cheapest plan, and cuts that into fragments. Throws
// InvalidArgument for an unknown rule name in the settings. Needs a stack of kPlannerStackBytes.
PhysicalPlan plan_query(PlanContext& context, LogicalQuery query,
                        const StageObserver& stage_done = {});

}  // namespace sextant
