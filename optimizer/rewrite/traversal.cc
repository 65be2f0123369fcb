#include "optimizer/rewrite/traversal.h"

#include <vector>

#include "optimizer/ir/ctes.h"
#include "optimizer/ir/plan_copy.h"

namespace sextant {
namespace {

using RenamingMapper = absl::FunctionRef<const LogicalNode*(const LogicalNode*, Substitution&)>;

const LogicalNode* map_renaming(PlanBuilder& builder, const LogicalNode* node, RenamingMapper map,
                                Substitution& renamed) {
  const auto* scan = node->as<CteScan>();
  if (scan != nullptr && ColumnSet(scan->sources).intersects(renamed.replaced())) {
    std::vector<ColumnId> sources;
    for (const ColumnId source : scan->sources) sources.push_back(renamed(source));
    node = builder.make(CteScan{scan->cte, scan->columns, builder.arena().copy(sources)});
  }
  NodeVector inputs;
  for (const LogicalNode* input : node->inputs) {
    inputs.push_back(map_renaming(builder, input, map, renamed));
  }
  return map(rename_columns(builder, node, inputs, renamed), renamed);
}

}  // namespace

void map_roots(LogicalQuery& query, NodeMapper map) {
  for (const uint32_t cte : live_ctes(query)) {
    // The mapper may add CTEs, so no reference is held across it.
    const LogicalNode* root = map(query.ctes[cte].root);
    query.ctes[cte].root = root;
  }
  query.root = map(query.root);
}

void map_nodes(PlanBuilder& builder, LogicalQuery& query, NodeMapper map) {
  map_roots(query, [&](const LogicalNode* root) { return map_bottom_up(builder, root, map); });
}

void map_nodes_renaming(PlanBuilder& builder, LogicalQuery& query, RenamingMapper map) {
  Substitution renamed(builder.exprs());
  map_roots(query,
            [&](const LogicalNode* root) { return map_renaming(builder, root, map, renamed); });
  if (renamed.replaced().empty()) return;
  for (ResultColumn& result : query.result) result.column = renamed(result.column);
  std::vector<SortKey> order(query.order.begin(), query.order.end());
  for (SortKey& key : order) key.column = renamed(key.column);
  query.order = builder.arena().copy(order);
}

void for_each_node(const LogicalQuery& query, absl::FunctionRef<void(const LogicalNode*)> visit) {
  for (const uint32_t cte : live_ctes(query)) for_each_node(query.ctes[cte].root, visit);
  for_each_node(query.root, visit);
}

}  // namespace sextant
