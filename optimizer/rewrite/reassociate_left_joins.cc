// Turns A ⟕ (B ⟕ C) into (A ⟕ B) ⟕ C, where ⟕ is a left join. That is valid if the outer join's
// condition reads nothing of C and the inner one's rejects B's NULLs: a row of A without a match in
// B then finds none in C either. The search never reorders joins into or out of the right input of
// an outer join, so this rule offers it the other form.
//
//   Before: a LEFT JOIN (b LEFT JOIN c ON c.j = b.j) ON b.k = a.k
//   After:  (a LEFT JOIN b ON b.k = a.k) LEFT JOIN c ON c.j = b.j

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

const Join* movable_left_join(const LogicalNode* node) {
  const auto* join = node->as<Join>();
  return join != nullptr && join->kind == JoinKind::Left && !node->has_volatile ? join : nullptr;
}

const LogicalNode* to_left_deep(PlanBuilder& builder, const LogicalNode* node) {
  const Join* outer = movable_left_join(node);
  const Join* inner = outer != nullptr ? movable_left_join(node->right()) : nullptr;
  if (inner == nullptr) return node;
  const LogicalNode* b = node->right()->left();
  const LogicalNode* c = node->right()->right();
  const auto needs_b = [&](const Expr* condition) { return rejects_nulls(condition, b->columns); };
  if (columns_of(outer->conditions).intersects(c->columns) ||
      std::ranges::none_of(inner->conditions, needs_b)) {
    return node;
  }
  return builder.make(*inner, {to_left_deep(builder, builder.make(*outer, {node->left(), b})), c});
}

}  // namespace

void reassociate_left_joins(PlanContext& context, LogicalQuery& query) {
  map_nodes(context.builder, query,
            [&](const LogicalNode* node) { return to_left_deep(context.builder, node); });
}

}  // namespace sextant
