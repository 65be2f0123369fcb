// Replaces a self-join by a grouping, where duplicates do not matter and only the key is read. The
// join below finds the keys that have two different values of x, and those are the keys whose
// minimum and maximum differ.
//
//   Before: SELECT DISTINCT a.k FROM t a JOIN t b ON a.k = b.k AND a.x <> b.x
//   After:  SELECT k FROM t WHERE k IS NOT NULL GROUP BY k HAVING min(x) <> max(x)

#include "optimizer/functions/registry.h"
#include "optimizer/ir/ctes.h"
#include "optimizer/rewrite/fusion.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

bool tests_inequality(const LogicalNode* node) {
  const auto* join = node->as<Join>();
  return join != nullptr && join->kind == JoinKind::Inner &&
         std::ranges::any_of(join->conditions,
                             [](const Expr* each) { return each->is(Comparison::NotEqual); });
}

const LogicalNode* keys_with_two_values(PlanBuilder& builder, const LogicalNode* node,
                                        const ColumnSet& needed) {
  Fusion fusion(builder);
  const LogicalNode* rows = fusion.fuse(node->left(), node->right());
  if (rows == nullptr) return nullptr;
  ExprFactory& exprs = builder.exprs();
  const Expr* value = nullptr;
  ColumnSet keys;
  ExprVector present;
  std::vector<Assignment> right_keys;
  for (const Expr* condition : node->as<Join>()->conditions) {
    if (condition->kind != ExprKind::Compare) return nullptr;
    const Expr* left = condition->args[0];
    const Expr* right = condition->args[1];
    if (node->left()->columns.contains(right->columns)) std::swap(left, right);
    if (!left->is_column() || left == right || fusion.renamed()(right) != left ||
        !are_equals_alike(left)) {
      return nullptr;
    }
    if (condition->is(Comparison::NotEqual) && value == nullptr) {
      value = left;
    } else if (condition->is(Comparison::Equal) && !keys.contains(left->column)) {
      keys.insert(left->column);
      present.push_back(exprs.negation(exprs.is_null(left)));
      right_keys.push_back({right->column, left});
    } else {
      return nullptr;
    }
  }
  if (keys.empty() || !has_extremes(value)) return nullptr;
  const std::array calls{builder.aggregate_call(builtin::kMin, {&value, 1}),
                         builder.aggregate_call(builtin::kMax, {&value, 1})};
  const Expr* differ = exprs.compare(Comparison::NotEqual, exprs.column(calls[0].column),
                                     exprs.column(calls[1].column));
  const LogicalNode* groups = builder.aggregate(builder.filter(rows, present), keys, calls);
  const LogicalNode* result =
      builder.project(builder.filter(groups, {&differ, 1}), keys, right_keys);
  return result->columns.contains(needed & node->columns) ? result : nullptr;
}

class SelfJoinReplacer {
 public:
  SelfJoinReplacer(PlanBuilder& builder, size_t cte_count) : builder_(builder), ctes_(cte_count) {}

  const LogicalNode* in_cte(uint32_t cte, const LogicalNode* root) {
    return replace(root, ctes_[cte].needed, ctes_[cte].counted);
  }

  // `counted` says whether duplicates of the node's rows affect the answer.
  const LogicalNode* replace(const LogicalNode* node, ColumnSet needed, bool counted) {
    if (!counted && tests_inequality(node)) {
      if (const LogicalNode* grouped = keys_with_two_values(builder_, node, needed)) {
        return replace(grouped, needed, counted);
      }
    }
    if (const auto* scan = node->as<CteScan>()) {
      ctes_[scan->cte].needed |= ColumnSet(scan->sources);
      ctes_[scan->cte].counted |= counted;
    }
    needed |= columns_read(node->op);
    size_t input = 0;
    return map_inputs(builder_, node, [&](const LogicalNode* below) {
      return replace(below, needed, counts_input(node, input++, counted));
    });
  }

 private:
  struct CteUse {
    ColumnSet needed;
    bool counted = false;
  };

  static bool counts_input(const LogicalNode* node, size_t input, bool counted) {
    if (node->has_volatile) return true;
    if (const auto* join = node->as<Join>()) {
      return input == 0 ? counted
                        : join->kind == JoinKind::Single || (emits_right(join->kind) && counted);
    }
    if (const auto* aggregate = node->as<Aggregate>()) {
      return !std::ranges::all_of(aggregate->calls, ignores_repeats);
    }
    return counted || (node->as<Filter>() == nullptr && node->as<Project>() == nullptr &&
                       node->as<UnionAll>() == nullptr);
  }

  PlanBuilder& builder_;
  std::vector<CteUse> ctes_;
};

}  // namespace

void self_join_to_min_max(PlanContext& context, LogicalQuery& query) {
  bool found = false;
  for_each_node(query, [&](const LogicalNode* node) { found |= tests_inequality(node); });
  if (!found) return;
  SelfJoinReplacer replacer(context.builder, query.ctes.size());
  const std::vector<uint32_t> live = live_ctes(query);
  query.root = replacer.replace(query.root, result_columns(query) | columns_of(query.order), true);
  for (const uint32_t cte : live | std::views::reverse) {
    query.ctes[cte].root = replacer.in_cte(cte, query.ctes[cte].root);
  }
}

}  // namespace sextant
