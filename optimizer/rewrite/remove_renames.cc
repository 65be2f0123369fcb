// Where a projection only renames a column a to b, makes the readers of b read a itself, so that no
// projection hides a table's column.
//
// Both hold the same value wherever b is visible: an outer join sets both to NULL together. Only
// grouping sets tell them apart, as one can be in a set without the other.
//
//   Before: SELECT b + 1 FROM (SELECT a AS b FROM t)
//   After:  SELECT a + 1 FROM t

#include <vector>

#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {

void remove_renames(PlanContext& context, LogicalQuery& query) {
  ColumnSet set_keys;
  bool has_renames = false;
  for_each_node(query, [&](const LogicalNode* node) {
    const auto* aggregate = node->as<Aggregate>();
    if (aggregate != nullptr && !aggregate->grouping_sets.empty()) set_keys |= aggregate->keys;
    if (const auto* project = node->as<Project>()) {
      has_renames |= std::ranges::any_of(project->computed, &Expr::is_column, &Assignment::expr);
    }
  });
  if (!has_renames) return;

  PlanBuilder& builder = context.builder;
  map_nodes_renaming(builder, query, [&](const LogicalNode* node, Substitution& renamed) {
    const auto* project = node->as<Project>();
    if (project == nullptr) return node;
    ColumnSet kept = project->kept;
    std::vector<Assignment> computed;
    for (const Assignment& assignment : project->computed) {
      if (assignment.expr->is_column() && !set_keys.contains(assignment.column)) {
        renamed.add(assignment.column, assignment.expr);
        kept.insert(assignment.expr->column);
      } else {
        computed.push_back(assignment);
      }
    }
    if (computed.size() == project->computed.size()) return node;
    return builder.project(node->input(), std::move(kept), computed);
  });
}

}  // namespace sextant
