#include "optimizer/search/joins/runtime_filter_savings.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace sextant {
namespace {

// The input that the column comes from, if a filter on it can pass the node.
const PlanNode* input_to_filter(const PlanNode* node, ColumnId column) {
  const auto* window = node->as<Window>();
  if (node->as<Limit>() != nullptr || node->as<TopK>() != nullptr ||
      (window != nullptr && !window->partition.contains(column))) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(
      node->inputs, [&](const PlanNode* input) { return input->columns.contains(column); });
  return found != node->inputs.end() ? *found : nullptr;
}

bool reaches_a_scan(const PlanNode* node, ColumnId column) {
  while (const PlanNode* input = input_to_filter(node, column)) node = input;
  return node->as<TableScan>() != nullptr || node->as<UnionAll>() != nullptr;
}

// a + factor * b
Cost plus_scaled(const Cost& a, double factor, const Cost& b) {
  return a + Cost{factor * b.cpu, factor * b.memory, factor * b.disk, factor * b.network};
}

// The part of a node's own cost that shrinks with its input's rows. None is counted for a scan,
// which reads its rows anyway, or for a join, much of whose cost is for its other input.
Cost proportional_cost(const PlanNode* node) {
  if (node->inputs.size() != 1) return {};
  return plus_scaled(node->cost, -1, node->input()->cost);
}

}  // namespace

ColumnId filtered_column(const JoinShape& shape, JoinSide build, const PlanNode* probing) {
  for (const TermKey& key : shape.keys) {
    const Expr* probed = build == JoinSide::Right ? key.key.left : key.key.right;
    if (!key.key.nulls_match && probed->is_column() &&
        (probing == nullptr || reaches_a_scan(probing, probed->column))) {
      return probed->column;
    }
  }
  return kNoColumn;
}

Cost cost_above_scan(const PlanNode* plan, ColumnId column) {
  Cost cost;
  for (; plan != nullptr; plan = input_to_filter(plan, column))
    cost = cost + proportional_cost(plan);
  return cost;
}

const PlanNode* with_filtered_scan(Arena& arena, const PlanNode* plan, ColumnId column,
                                   double fraction) {
  auto* copy = arena.make<PlanNode>(*plan);
  copy->rows *= fraction;
  copy->fingerprint = 0;
  const PlanNode* input = input_to_filter(plan, column);
  if (input == nullptr) return copy;

  const PlanNode* filtered = with_filtered_scan(arena, input, column, fraction);
  absl::InlinedVector<const PlanNode*, 2> inputs(plan->inputs.begin(), plan->inputs.end());
  std::ranges::replace(inputs, input, filtered);
  copy->inputs = arena.copy(inputs);
  copy->cost =
      plus_scaled(plus_scaled(plan->cost, -1, input->cost), fraction - 1, proportional_cost(plan)) +
      filtered->cost;
  return copy;
}

}  // namespace sextant
