#include "optimizer/ir/ctes.h"

#include "optimizer/ir/operator_tools.h"

namespace sextant {

std::vector<uint32_t> live_ctes(const LogicalQuery& query) {
  std::vector<uint32_t> ordered;
  if (query.ctes.empty()) return ordered;

  // A chain of CTEs can be far longer than a plan is deep, so the walk uses an explicit stack
  // instead of recursion.
  struct Visit {
    uint32_t cte;
    bool leaving;
  };
  std::vector<Visit> stack;
  const auto push_reads = [&](const LogicalNode* root) {
    for_each_node(root, [&](const LogicalNode* node) {
      if (const auto* scan = node->as<CteScan>()) stack.push_back({scan->cte, false});
    });
  };
  std::vector<bool> entered(query.ctes.size());
  push_reads(query.root);
  while (!stack.empty()) {
    const auto [cte, leaving] = stack.back();
    stack.pop_back();
    if (leaving) {
      ordered.push_back(cte);
    } else if (!entered[cte]) {
      entered[cte] = true;
      stack.push_back({cte, true});
      push_reads(query.ctes[cte].root);
    }
  }
  return ordered;
}

}  // namespace sextant
