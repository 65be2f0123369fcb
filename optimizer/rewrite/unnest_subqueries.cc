// Removes every dependent join. unnest_directly.cc does so where the subquery's shape allows it,
// and unnest_over_domain.cc handles all other subqueries.
//
//   Before: FROM a WHERE EXISTS (SELECT FROM b WHERE b.k = a.k)
//   After:  FROM a SEMI JOIN b ON b.k = a.k

#include "optimizer/ir/nullability.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/subquery_effects.h"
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

  // Unnests the remaining dependent joins over their domains. It goes from the top down, so that a
  // join's left input is no longer correlated, except with a recursion's work table.
  const LogicalNode* outermost_first(const LogicalNode* node) {
    if (!is_dependent_join(node)) {
      return map_inputs(builder_, node,
                        [this](const LogicalNode* input) { return outermost_first(input); });
    }
    context_.check_cancelled();
    if (!has_identical_domain(node))
      context_.keep_original("a subquery reads outer values that may be equal and yet differ");
    node = builder_.with_inputs(node, std::array{outermost_first(node->left()), node->right()});
    return unnest(unnest_over_domain(builder_, node, query_));
  }

  // Whether equal outer values are also identical. The subquery runs once for each distinct value,
  // so it could not tell 1.0 from 1.00 in an engine's numeric type.
  bool has_identical_domain(const LogicalNode* join) const {
    ExprFactory& exprs = builder_.exprs();
    return !exprs.is_native() ||
           std::ranges::all_of(
               join->right()->outer_columns & join->left()->columns,
               [&](ColumnId column) { return are_equals_alike(exprs.column(column)); });
  }

  PlanContext& context_;
  PlanBuilder& builder_;
  LogicalQuery& query_;
};

// After unnesting, an outer row without inner rows gets NULL for every aggregate but a count. That
// may be wrong for an engine's own aggregate, whose value over no rows is not known.
bool has_unknown_empty_result(const LogicalNode* node) {
  const auto* aggregate = node->as<Aggregate>();
  return aggregate != nullptr && aggregate->keys.empty() && !node->outer_columns.empty() &&
         std::ranges::any_of(aggregate->calls, [](const AggregateCall& call) {
           return call.function->unknown_over_no_rows;
         });
}

// Whether a correlated aggregate's NULL over no rows is turned into a value, as by coalesce(max(x),
// 0).
bool makes_value_of_no_rows(const LogicalNode* node) {
  const auto* project = node->as<Project>();
  const auto* aggregate = project != nullptr ? node->input()->as<Aggregate>() : nullptr;
  return aggregate != nullptr && aggregate->keys.empty() && !node->outer_columns.empty() &&
         !std::ranges::all_of(project->computed, [&](const Assignment& each) {
           return is_null_with(each.expr, node->input()->columns);
         });
}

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
  if (context.builder.exprs().is_native()) {
    for_each_node(query, [&](const LogicalNode* node) {
      if (has_unknown_empty_result(node))
        context.keep_original("a subquery has an aggregate whose value over no rows is not known");
      if (makes_value_of_no_rows(node) && engine_mistakes_subqueries(context))
        context.keep_original("the engine has its own way with a subquery over no rows");
      // An engine that unnests subqueries itself evaluates a volatile call once for each distinct
      // outer value, whereas Sextant's form would evaluate it for each row.
      if (is_dependent_join(node) && node->right()->has_volatile &&
          context.profile.sql->own_optimizer.unnests_subqueries) {
        context.keep_original("a correlated subquery has a volatile call");
      }
    });
  }
  SubqueryUnnester unnester(context, query);
  map_roots(query, [&](const LogicalNode* root) { return unnester.unnest(root); });
}

}  // namespace sextant
