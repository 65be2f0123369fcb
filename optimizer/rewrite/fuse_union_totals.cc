// The branches of a UNION ALL are often totals (aggregates without GROUP BY) of the same tables
// under different filters. Each total is one row, so their cross product is one row that has them
// all. This rule makes that row a CTE, from which each branch takes its own values.
// merge_scalar_aggregates can then compute the row in one pass.
//
//   Before: SELECT 'open', count(*) FROM purchase WHERE status = 'open'
//           UNION ALL SELECT 'app', count(*) FROM purchase WHERE channel = 'app'
//   After:  WITH totals AS (SELECT * FROM (SELECT count(*) AS a ...), (SELECT count(*) AS b ...))
//           SELECT 'open', a FROM totals UNION ALL SELECT 'app', b FROM totals

#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/subquery_effects.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

constexpr size_t kMostFusedTotals = 16;

// The aggregation without keys that the branch has below any projections. Returns nullptr if there
// is none, or if it is correlated, is volatile or can fail.
const LogicalNode* total_in(PlanBuilder& builder, const LogicalNode* branch) {
  while (branch->as<Project>() != nullptr) branch = branch->input();
  const auto* aggregate = branch->as<Aggregate>();
  const bool is_total =
      aggregate != nullptr && aggregate->keys.empty() && aggregate->grouping_sets.empty();
  return is_total && branch->outer_columns.empty() && !branch->has_volatile &&
                 !can_fail(builder, branch)
             ? branch
             : nullptr;
}

std::vector<const Table*> tables_of(const LogicalNode* root) {
  std::vector<const Table*> tables;
  for_each_node(root, [&](const LogicalNode* node) {
    if (const auto* scan = node->as<Scan>()) tables.push_back(scan->source.table);
  });
  std::ranges::sort(tables);
  return tables;
}

const LogicalNode* fused(PlanBuilder& builder, LogicalQuery& query, const LogicalNode* node) {
  std::vector<const LogicalNode*> totals;
  for (const LogicalNode* branch : node->inputs) {
    const LogicalNode* total =
        totals.size() < kMostFusedTotals ? total_in(builder, branch) : nullptr;
    if (total != nullptr && (totals.empty() || tables_of(total) == tables_of(totals.front())))
      totals.push_back(total);
  }
  if (totals.size() < 2) return node;
  const LogicalNode* row = totals.front();
  for (const LogicalNode* total : std::span(totals).subspan(1))
    row = builder.join(JoinKind::Inner, row, total);
  const CteScan& all = *share_subtree(builder, query, row, "totals")->as<CteScan>();
  const Substitution in_cte(builder.exprs(), all.columns, all.sources);

  return map_inputs(builder, node, [&](const LogicalNode* branch) {
    return map_bottom_up(builder, branch, [&](const LogicalNode* each) {
      if (!std::ranges::contains(totals, each)) return each;
      const std::vector<ColumnId> columns(each->columns.begin(), each->columns.end());
      const auto source_of_column = [&](ColumnId column) { return in_cte(column); };
      return builder.make(
          CteScan{all.cte, builder.arena().copy(columns),
                  builder.arena().copy(columns | std::views::transform(source_of_column))});
    });
  });
}

}  // namespace

void fuse_union_totals(PlanContext& context, LogicalQuery& query) {
  if (!context.profile.spool) return;
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    return node->as<UnionAll>() != nullptr ? fused(context.builder, query, node) : node;
  });
}

}  // namespace sextant
