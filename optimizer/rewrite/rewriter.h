#pragma once

#include <string_view>
#include <vector>

#include "optimizer/ir/logical.h"
#include "optimizer/ir/plan_context.h"

namespace sextant {

struct QueryForm {
  LogicalQuery query;
  std::vector<std::string_view> fired_rules;
  std::vector<RewriteStep> steps;  // filled only if the context takes notes
};

// Applies the rules, and returns one or more forms of the query for the search to cost. None has a
// dependent join. The last form is made without the rules that compete by cost, unless an outline
// asks for them.
std::vector<QueryForm> rewrite(PlanContext& context, LogicalQuery query);

bool competes_by_cost(std::string_view rule);

// The names that `disabled_rules` may hold for this stage.
std::vector<std::string_view> rewrite_rule_names();

}  // namespace sextant
