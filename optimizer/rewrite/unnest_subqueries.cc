// Removes every dependent join: directly where the subquery's shape allows, else over its domain.

#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"
#include "optimizer/rewrite/unnesting.h"

namespace sextant {
namespace {

class SubqueryUnnester {
 public:
  SubqueryUnnester(PlanContext& context, LogicalQuery& query)
      : context_(context), builder_(context.builder), query_(query) {}

  const LogicalNode* unnest(const LogicalNode* root) {
    return outermost_first(context_.rule_enabled(kDirectUnnesting) ? innermost_first(root) : root);
  }

 private:
  const LogicalNode* innermost_first(const LogicalNode* root) {
    return map_bottom_up(builder_, root, [&](const LogicalNode* node) {
      const LogicalNode* plain =
          is_dependent_join(node) ? unnest_directly(builder_, node) : nullptr;
      if (plain == nullptr) return node;
      context_.note_fired(kDirectUnnesting);
      return plain;
    });
  }

  // Going from the top, a left input has no outer column but a recursion's work table.
  const LogicalNode* outermost_first(const LogicalNode* node) {
    if (!is_dependent_join(node)) {
      return map_inputs(builder_, node,
                        [this](const LogicalNode* input) { return outermost_first(input); });
    }
    context_.check_cancelled();
    node = builder_.with_inputs(node, std::array{outermost_first(node->left()), node->right()});
    return unnest(unnest_over_domain(builder_, node, query_));
  }

  PlanContext& context_;
  PlanBuilder& builder_;
  LogicalQuery& query_;
};

}  // namespace

OuterJoinedCalls::OuterJoinedCalls(PlanBuilder& builder, std::span<const AggregateCall> originals)
    : calls(originals.begin(), originals.end()) {
  ExprFactory& exprs = builder.exprs();
  for (AggregateCall& call : calls) {
    if (!call.function->zero_over_no_rows) continue;
    const ColumnId count = std::exchange(call.column, builder.twin(call.column));
    const Expr* zero = exprs.literal(Value::integer(kInt64, 0));
    repairs.push_back({count, exprs.coalesce(std::array{exprs.column(call.column), zero})});
  }
}

void unnest_subqueries(PlanContext& context, LogicalQuery& query) {
  SubqueryUnnester unnester(context, query);
  map_roots(query, [&](const LogicalNode* root) { return unnester.unnest(root); });
}

}  // namespace sextant
