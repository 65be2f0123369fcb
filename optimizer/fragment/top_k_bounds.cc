// Pushes a top-k's bound down to a scan. Once k rows have reached a top-k, no row that sorts
// strictly after the k-th on the first key can be in the result, so the scan of that column may
// drop it. With ORDER BY price LIMIT 10, if the tenth lowest price so far is 5, the scan drops
// prices above 5.
//
// The bound passes through filters, and through joins on a side that is never padded with NULLs. It
// also passes through a grouping on the column. But the top-k sees no rows until the grouping ends,
// so the grouping itself tracks the k-th key. That is right only if each of its groups reaches the
// top-k.

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>

#include "optimizer/fragment/scan_filters.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/search/search.h"

namespace sextant {
namespace {

// The input that streams the column up to the node, or nothing.
std::optional<size_t> streaming_input(const PlanNode* node, ColumnId column) {
  size_t input = 0;
  if (const auto* join = node->as<PhysicalJoin>()) {
    if (join->kind == JoinKind::Full ||
        (join->build == JoinSide::Left && join->kind != JoinKind::Inner))
      return {};
    input = join->build == JoinSide::Left ? 1 : 0;
  } else if (node->as<Filter>() == nullptr && node->as<Project>() == nullptr &&
             node->as<Motion>() == nullptr && node->as<LookupJoin>() == nullptr &&
             node->as<PhysicalAggregate>() == nullptr) {
    return {};
  }
  return node->inputs[input]->columns.contains(column) ? std::optional(input) : std::nullopt;
}

// A group that loses rows to the bound has wrong aggregates. It is never in the result, but the
// nodes between the grouping and the top-k must not fail on those values.
bool passes_groups_safely(const PlanNode* node) {
  if (const auto* project = node->as<Project>()) {
    return std::ranges::none_of(project->computed, &Expr::can_fail, &Assignment::expr);
  }
  const auto* aggregate = node->as<PhysicalAggregate>();
  return node->as<Motion>() != nullptr ||
         (aggregate != nullptr && aggregate->phase == AggregatePhase::Final);
}

class BoundAttacher {
 public:
  BoundAttacher(PlanContext& context, uint32_t& count)
      : context_(context), arena_(context.builder.arena()), count_(count) {}

  const PlanNode* attach(const PlanNode* node) {
    absl::InlinedVector<const PlanNode*, 2> inputs;
    for (const PlanNode* input : node->inputs) {
      // A recursive step gets no bound, since a bound set in one round would still apply in the
      // next.
      const bool is_step = node->as<Recursion>() != nullptr && !inputs.empty();
      inputs.push_back(is_step ? input : attach(input));
    }
    if (!std::ranges::equal(inputs, node->inputs)) node = copy_with(arena_, node, node->op, inputs);

    const auto* top_k = node->as<TopK>();
    const std::optional<uint64_t> rows =
        top_k != nullptr ? rows_reached(top_k->limit) : std::nullopt;
    if (rows.value_or(0) == 0) return node;
    source_ = {count_, top_k->limit.order[0], *rows};
    counted_by_grouping_ = false;
    const PlanNode* input = descend(node->input(), true);
    if (input == nullptr) return node;
    ++count_;
    context_.note_fired(kTopKPushdown);
    return copy_with(
        arena_, node,
        TopK{top_k->limit, counted_by_grouping_ ? std::nullopt : std::optional(source_)},
        {&input, 1});
  }

 private:
  // The subtree with the bound in its scan, or nullptr if it reaches none.
  const PlanNode* descend(const PlanNode* node, bool every_group_arrives) {
    PhysicalOp op = node->op;
    if (auto* scan = std::get_if<TableScan>(&op)) {
      scan->bound = {source_.bound, source_.key};
      return copy_with(arena_, node, op, {});
    }
    const std::optional<size_t> input = streaming_input(node, source_.key.column);
    if (!input) return nullptr;
    auto* aggregate = std::get_if<PhysicalAggregate>(&op);
    if (aggregate != nullptr && aggregate->phase != AggregatePhase::Final) {
      if (!every_group_arrives) return nullptr;
      aggregate->bound = source_;
      counted_by_grouping_ = true;
    }
    absl::InlinedVector<const PlanNode*, 2> inputs(node->inputs.begin(), node->inputs.end());
    inputs[*input] = descend(inputs[*input], every_group_arrives && passes_groups_safely(node));
    return inputs[*input] != nullptr ? copy_with(arena_, node, op, inputs) : nullptr;
  }

  PlanContext& context_;
  Arena& arena_;
  uint32_t& count_;
  TopKBoundSource source_;
  bool counted_by_grouping_ = false;
};

}  // namespace

const PlanNode* attach_top_k_bounds(PlanContext& context, const PlanNode* root, uint32_t& count) {
  if (!context.profile.top_k_bounds || !context.rule_enabled(kTopKPushdown)) return root;
  return BoundAttacher(context, count).attach(root);
}

}  // namespace sextant
