#pragma once

#include <span>
#include <string_view>

#include "optimizer/ir/logical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Reads a Substrait plan, in protobuf's binary or JSON form, against the context's catalog. An
// error names the path to the relation at fault. Needs a stack of kPlannerStackBytes.
//
// `parameters` are the values of the anchors 0, 1 and so on that the plan does not bind itself.
LogicalQuery import_substrait(PlanContext& context, std::string_view plan,
                              std::span<const Value> parameters = {});

}  // namespace sextant
