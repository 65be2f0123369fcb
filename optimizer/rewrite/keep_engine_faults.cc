// On some valid queries an engine gives a different answer from the one SQL defines. Sextant's form
// would avoid the fault, and so change the answer that an application is used to. This rule
// rewrites nothing: it marks such a query to run as written. For example, on an engine that drops a
// limit under a window:
//
//   Before: SELECT sum(x) OVER () FROM (SELECT x FROM t LIMIT 5)
//   After:  the same text, in place of any SQL that Sextant would write

#include <algorithm>

#include "optimizer/dialects/dialect.h"
#include "optimizer/dialects/target.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

const LogicalNode* below_projections(const LogicalNode* node) {
  while (node->as<Project>() != nullptr) node = node->input();
  return node;
}

// If the node joins a correlated EXISTS or IN, returns the subquery below its projections.
const LogicalNode* tested_subquery(const LogicalNode* node) {
  return is_dependent_join(node) && !emits_right(node->as<Join>()->kind)
             ? below_projections(node->right())
             : nullptr;
}

bool tests_for_total(const LogicalNode* node) {
  const LogicalNode* subquery = tested_subquery(node);
  const auto* aggregate = subquery != nullptr ? subquery->as<Aggregate>() : nullptr;
  return aggregate != nullptr && aggregate->keys.empty();
}

bool tests_for_limited_rows(const LogicalNode* node) {
  const LogicalNode* subquery = tested_subquery(node);
  return subquery != nullptr && subquery->as<Limit>() != nullptr;
}

bool aggregates_distinct_constant(const LogicalNode* node) {
  const auto* aggregate = node->as<Aggregate>();
  return aggregate != nullptr &&
         std::ranges::any_of(aggregate->calls, [](const AggregateCall& call) {
           return call.distinct && columns_of(call.args).empty();
         });
}

bool has_window_over_limit(const LogicalNode* node) {
  return node->as<Window>() != nullptr && below_projections(node->input())->as<Limit>() != nullptr;
}

}  // namespace

void keep_engine_faults(PlanContext& context, LogicalQuery& query) {
  if (!context.builder.exprs().is_native()) return;
  const QueryForms& forms = dialect_of(context.settings.dialect).target()->forms();
  for_each_node(query, [&](const LogicalNode* node) {
    if ((forms.mistakes_subqueries && tests_for_total(node)) ||
        (forms.mistakes_correlated_limits && tests_for_limited_rows(node))) {
      context.keep_original("the engine has its own way with such a correlated EXISTS or IN");
    }
    if (forms.groups_by_distinct_constants && aggregates_distinct_constant(node))
      context.keep_original("the engine has its own way with DISTINCT of a constant");
    if (forms.drops_limits_under_windows && has_window_over_limit(node))
      context.keep_original("the engine has its own way with a window over a LIMIT");
  });
}

}  // namespace sextant
