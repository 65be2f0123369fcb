#pragma once

#include <string_view>
#include <vector>

#include "optimizer/ir/logical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

struct QueryForm {
  LogicalQuery query;
  std::vector<std::string_view> fired_rules;
  std::vector<RewriteStep> steps;  // if the context takes notes
};

// Gives one or more forms of the query, among which cost has to choose. None has a dependent join.
// The last is made without the rules that compete by cost.
std::vector<QueryForm> rewrite(PlanContext& context, LogicalQuery query);

bool competes_by_cost(std::string_view rule);

// The names that `disabled_rules` may hold for this stage.
std::vector<std::string_view> rewrite_rule_names();

}  // namespace sextant
