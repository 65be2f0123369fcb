// Drops each grouping key that the other keys determine. Such a key has one value in each group, so
// any_value can give it without hashing or comparing it. A DISTINCT over rows that are already
// unique is removed.
//
//   Before: SELECT c.id, c.name, count(*) FROM customer c JOIN ... GROUP BY c.id, c.name
//   After:  SELECT c.id, any_value(c.name), count(*) FROM customer c JOIN ... GROUP BY c.id

#include <algorithm>
#include <vector>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/properties.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

// Drops the widest keys first. One key always stays, since an aggregation without keys gives a row
// even for an empty input.
ColumnSet determining_keys(const ExprFactory& exprs, const Properties& input, ColumnSet keys,
                           const ColumnSet& pinned) {
  const ColumnSet droppable = keys - pinned;
  std::vector<ColumnId> candidates(droppable.begin(), droppable.end());
  std::ranges::reverse(candidates);
  std::ranges::stable_sort(candidates, std::greater{},
                           [&](ColumnId key) { return exprs.info(key).type.typical_width(); });
  for (const ColumnId key : candidates) {
    keys.erase(key);
    if (keys.empty() || !input.determines(keys, {key})) keys.insert(key);
  }
  return keys;
}

}  // namespace

void reduce_grouping_keys(PlanContext& context, LogicalQuery& query) {
  if (context.builder.exprs().is_native()) return;  // any_value may change an engine's type
  // A top-k bound can pass through a grouping only on one of its keys, so a top-k's first sort
  // column must stay a key.
  ColumnSet top_k_columns;
  for_each_node(query, [&](const LogicalNode* node) {
    const auto* limit = node->as<Limit>();
    if (limit != nullptr && !limit->order.empty()) top_k_columns.insert(limit->order[0].column);
  });

  PlanBuilder& builder = context.builder;
  map_nodes_renaming(builder, query, [&](const LogicalNode* node, Substitution& renamed) {
    const auto* aggregate = node->as<Aggregate>();
    if (aggregate == nullptr || aggregate->keys.empty() || !aggregate->grouping_sets.empty() ||
        (aggregate->keys.size() == 1 && !aggregate->calls.empty())) {
      return node;
    }
    const Properties input(builder, node->input());
    if (aggregate->calls.empty() && input.is_unique_on(aggregate->keys)) return node->input();
    ColumnSet keys = determining_keys(builder.exprs(), input, aggregate->keys, top_k_columns);
    if (keys == aggregate->keys) return node;

    std::vector<AggregateCall> calls(aggregate->calls.begin(), aggregate->calls.end());
    for (const ColumnId dropped : aggregate->keys - keys) {
      const ExprList args = builder.arena().list({builder.exprs().column(dropped)});
      calls.push_back({builder.twin(dropped), &builtin::kAnyValue, args});
      renamed.supersede(dropped, calls.back().column);
    }
    return builder.aggregate(node->input(), std::move(keys), calls);
  });
}

}  // namespace sextant
