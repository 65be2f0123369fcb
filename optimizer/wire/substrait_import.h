#pragma once

#include <string_view>

#include "optimizer/ir/logical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

// Reads a Substrait plan, in protobuf's binary or JSON form, against the context's catalog. An
// error names the path to the relation at fault. Wants a stack of kPlannerStackBytes.
LogicalQuery import_substrait(PlanContext& context, std::string_view plan);

}  // namespace sextant
