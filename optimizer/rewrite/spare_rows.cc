#include "optimizer/rewrite/spare_rows.h"

#include "optimizer/ir/ctes.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/subquery_effects.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

bool has_failing_subquery(PlanBuilder& builder, const LogicalNode* root) {
  bool found = false;
  for_each_node(root, [&](const LogicalNode* node) {
    found = found || joins_failing_subquery(builder, node);
  });
  return found;
}

}  // namespace

void spare_rows(PlanContext& context, LogicalQuery& query) {
  PlanBuilder& builder = context.builder;
  bool is_needed = has_failing_subquery(builder, query.root);
  for (const uint32_t cte : live_ctes(query))
    is_needed = is_needed || has_failing_subquery(builder, query.ctes[cte].root);
  if (is_needed) prune_unread_subqueries(context, query);

  map_roots(query, [&](const LogicalNode* root) {
    const ColumnSet shown =
        root == query.root ? result_columns(query) | columns_of(query.order) : root->columns;
    if (!is_needed || !has_failing_subquery(builder, root))
      return root->has_volatile ? guard_branch_subqueries(builder, root, shown) : root;
    if (engine_mistakes_subqueries(context))
      context.keep_original("it has a subquery that can fail");
    root = filter_before_subqueries(builder, root);
    root = guard_branch_subqueries(builder, root, shown);
    return guard_inner_rows(builder, postpone_subqueries(builder, root));
  });
}

}  // namespace sextant
