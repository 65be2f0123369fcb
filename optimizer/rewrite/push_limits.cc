// Moves a limit below a projection, since that keeps every row. Copies a limit into the inputs of a
// union and into the left input of a left join, since the first n output rows need only the first n
// rows of such an input. Tells a recursion under a limit without an order that it may stop early.
// Limits an uncorrelated EXISTS to one row.
//
//   Before: SELECT * FROM a LEFT JOIN b USING (k) LIMIT 10
//   After:  SELECT * FROM (SELECT * FROM a LIMIT 10) LEFT JOIN b USING (k) LIMIT 10

#include <vector>

#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

class LimitPusher {
 public:
  explicit LimitPusher(PlanBuilder& builder) : builder_(builder) {}

  // Returns the equivalent of the limit over `input`, with the limit pushed down. Returns nullptr
  // if it cannot move.
  const LogicalNode* push(const Limit& limit, const LogicalNode* input) {
    const ColumnSet sorted = columns_of(limit.order);
    if (const auto* project = input->as<Project>()) {
      if (!project->kept.contains(sorted)) return nullptr;
      return builder_.make(*project, {place(limit, input->input())});
    }
    const std::optional<uint64_t> reached = rows_reached(limit);
    if (!reached) return nullptr;
    const Expr* count =
        builder_.exprs().literal(Value::integer(kInt64, static_cast<int64_t>(*reached)));

    NodeVector inputs(input->inputs.begin(), input->inputs.end());
    const auto* join = input->as<Join>();
    if (const auto* union_all = input->as<UnionAll>()) {
      if (sorted.intersects(converted_columns(builder_.exprs(), *union_all))) return nullptr;
      for (size_t i = 0; i < inputs.size(); ++i) {
        inputs[i] =
            place({.count = count, .order = order_in_input(limit.order, *union_all, i)}, inputs[i]);
      }
    } else if (const auto* recursion = input->as<Recursion>();
               recursion != nullptr && sorted.empty()) {
      Recursion bounded = *recursion;
      bounded.enough = reached;
      input = builder_.make(bounded, inputs);
    } else if (join != nullptr && keeps_left_rows(join->kind) &&
               inputs[0]->columns.contains(sorted)) {
      inputs[0] = place({.count = count, .order = limit.order}, inputs[0]);
    } else {
      return nullptr;
    }
    return builder_.make(limit, {builder_.with_inputs(input, inputs)});
  }

  // Limits the right input to one row if the join asks only whether it is empty. Returns nullptr
  // for any other join.
  const LogicalNode* limit_existence_test(const LogicalNode* node, const Join& join) {
    const bool tests =
        join.kind == JoinKind::Semi || join.kind == JoinKind::Anti || join.kind == JoinKind::Mark;
    if (!tests || !join.conditions.empty() || join.test != nullptr) return nullptr;
    const Limit one{.count = builder_.exprs().literal(Value::integer(kInt64, 1))};
    return builder_.with_inputs(node, std::array{node->left(), place(one, node->right())});
  }

 private:
  static bool keeps_left_rows(JoinKind kind) {
    return kind == JoinKind::Left || kind == JoinKind::Single || kind == JoinKind::Mark;
  }

  const LogicalNode* place(const Limit& limit, const LogicalNode* input) {
    const LogicalNode* pushed = push(limit, input);
    return pushed != nullptr ? pushed : builder_.make(limit, {input});
  }

  Order order_in_input(Order order, const UnionAll& union_all, size_t input) {
    std::vector<SortKey> keys(order.begin(), order.end());
    for (SortKey& key : keys) key.column = source_of(union_all, key.column, input);
    return builder_.arena().copy(keys);
  }

  PlanBuilder& builder_;
};

}  // namespace

void push_limits(PlanContext& context, LogicalQuery& query) {
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    LimitPusher pusher(context.builder);
    const LogicalNode* pushed = nullptr;
    if (const auto* limit = node->as<Limit>()) pushed = pusher.push(*limit, node->input());
    if (const auto* join = node->as<Join>()) pushed = pusher.limit_existence_test(node, *join);
    return pushed != nullptr ? pushed : node;
  });
}

}  // namespace sextant
