// The search orders at most kMaxGraphRelations relations at a time. It takes them from the top of a
// join tree and treats the rest as one relation, so a badly ordered larger tree would force cross
// products. This rule reorders such a tree of inner joins so that each relation has a join
// condition with those before it.
//
//   Before: FROM t1, t3, ..., t2 WHERE t1.b = t2.a AND t2.b = t3.a AND ...
//   After:  FROM t1 JOIN t2 ON t1.b = t2.a JOIN t3 ON t2.b = t3.a ...

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <queue>
#include <vector>

#include "optimizer/ir/join_graph.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

bool is_movable_inner_join(const LogicalNode* node) {
  const auto* join = node->as<Join>();
  return join != nullptr && join->kind == JoinKind::Inner && !any_volatile(join->conditions);
}

class ConnectedOrder {
 public:
  explicit ConnectedOrder(const LogicalNode* root) { collect(root); }

  std::vector<const LogicalNode*>& relations() { return relations_; }

  const LogicalNode* join_all(PlanBuilder& builder) {
    index_conditions();
    const LogicalNode* tree = nullptr;
    std::vector<bool> joined(relations_.size());
    for (size_t start = 0; start < relations_.size(); ++start) {
      for (ready_.push(start); !ready_.empty();) {
        const size_t next = ready_.top();
        ready_.pop();
        if (joined[next]) continue;
        joined[next] = true;
        const ExprVector conditions = completed_by(next);
        tree = tree == nullptr ? builder.filter(relations_[next], conditions)
                               : builder.join(JoinKind::Inner, tree, relations_[next], conditions);
      }
    }
    return tree;
  }

 private:
  struct Waiting {
    const Expr* expr;
    std::vector<size_t> missing;  // the relations that it reads and that are not yet joined
  };

  void collect(const LogicalNode* node) {
    if (!is_movable_inner_join(node)) {
      relations_.push_back(node);
      return;
    }
    collect(node->left());
    collect(node->right());
    for (const Expr* condition : node->as<Join>()->conditions) conditions_.push_back({condition});
  }

  void index_conditions() {
    absl::flat_hash_map<ColumnId, size_t> relation_of;
    for (size_t i = 0; i < relations_.size(); ++i) {
      for (const ColumnId column : relations_[i]->columns) relation_of[column] = i;
    }
    conditions_on_.resize(relations_.size());
    for (Waiting& condition : conditions_) {
      for (const ColumnId column : condition.expr->columns) {
        const size_t relation = relation_of.at(column);
        if (!std::ranges::contains(condition.missing, relation))
          condition.missing.push_back(relation);
      }
      if (condition.missing.empty()) condition.missing.push_back(0);
      for (const size_t relation : condition.missing)
        conditions_on_[relation].push_back(&condition);
    }
  }

  // Marks the relation as joined, and returns the conditions that can now be applied. Also queues
  // each relation that is now the only one missing from a condition.
  ExprVector completed_by(size_t relation) {
    ExprVector complete;
    for (Waiting* condition : conditions_on_[relation]) {
      std::erase(condition->missing, relation);
      if (condition->missing.empty()) complete.push_back(condition->expr);
      if (condition->missing.size() == 1) ready_.push(condition->missing[0]);
    }
    return complete;
  }

  std::vector<const LogicalNode*> relations_;
  std::vector<Waiting> conditions_;
  std::vector<std::vector<Waiting*>> conditions_on_;  // by relation
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>>
      ready_;  // the relation that was written first is on top
};

const LogicalNode* order_joins_below(PlanBuilder& builder, const LogicalNode* node) {
  const auto recurse = [&](const LogicalNode* below) { return order_joins_below(builder, below); };
  if (node->size <= kMaxGraphRelations) return node;
  if (!is_movable_inner_join(node)) return map_inputs(builder, node, recurse);
  ConnectedOrder order(node);
  if (order.relations().size() <= kMaxGraphRelations) return map_inputs(builder, node, recurse);
  std::ranges::transform(order.relations(), order.relations().begin(), recurse);
  return order.join_all(builder);
}

}  // namespace

void order_large_joins(PlanContext& context, LogicalQuery& query) {
  map_roots(query,
            [&](const LogicalNode* root) { return order_joins_below(context.builder, root); });
}

}  // namespace sextant
