// Replaces a read of a CTE by its definition, so that the rules and the search see through it.
//
// With one reader that changes nothing, unless the CTE is volatile and the reader is a subquery
// that runs for each row. With several it is valid if every run gives the same rows, and it pays if
// the CTE is no more than a filtered table, or the engine cannot share rows.

#include <vector>

#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

// Past these a CTE stays shared: a long chain is then planned a part at a time.
constexpr uint32_t kMaxInlinedDepth = kMaxPlanDepth / 8;
constexpr uint32_t kMaxCopiedNodes = 6;
constexpr size_t kMaxCopiedValues = 64;
constexpr size_t kMaxNodesWithoutSpools = 20'000;

bool is_cheap_to_repeat(const LogicalNode* node) {
  if (node->size > kMaxCopiedNodes) return false;
  while (node->as<Filter>() != nullptr || node->as<Project>() != nullptr) node = node->input();
  if (const auto* values = node->as<Values>()) return values->cells.size() <= kMaxCopiedValues;
  return node->inputs.empty();
}

}  // namespace

void inline_ctes(PlanContext& context, LogicalQuery& query) {
  if (query.ctes.empty()) return;
  PlanBuilder& builder = context.builder;
  std::vector<size_t> readers(query.ctes.size());
  for_each_node(query, [&](const LogicalNode* node) {
    if (const auto* scan = node->as<CteScan>()) ++readers[scan->cte];
  });

  size_t copied = 0;
  map_nodes(builder, query, [&](const LogicalNode* node) {
    const auto* scan = node->as<CteScan>();
    if (scan == nullptr) return node;
    const Cte& cte = query.ctes[scan->cte];
    const bool sole_reader = readers[scan->cte] == 1;
    const bool pays = context.profile.spool
                          ? !cte.materialized && (sole_reader || is_cheap_to_repeat(cte.root))
                          : sole_reader || (copied += cte.root->size) <= kMaxNodesWithoutSpools;
    if (!pays || cte.root->has_volatile || cte.root->depth > kMaxInlinedDepth) return node;
    Substitution renamed(builder.exprs());
    const LogicalNode* body = sole_reader ? cte.root : copy_subtree(builder, cte.root, renamed);
    std::vector<Assignment> outputs;
    for (size_t i = 0; i < scan->columns.size(); ++i) {
      outputs.push_back({scan->columns[i], builder.exprs().column(renamed(scan->sources[i]))});
    }
    return builder.project(body, {}, outputs);
  });
}

}  // namespace sextant
