// A simpler push_filters, for a plan that still has dependent joins. It never changes a join's kind
// or derives a new predicate, and it treats a column of an enclosing query as a constant.
//
//   Before: SELECT * FROM (SELECT i.*, (SELECT ...) FROM invoice i) WHERE NOT void
//   After:  SELECT i.*, (SELECT ...) FROM (SELECT * FROM invoice WHERE NOT void) i

#include <algorithm>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/inlining.h"
#include "optimizer/rewrite/spare_rows.h"
#include "optimizer/rewrite/subquery_effects.h"

namespace sextant {
namespace {

class FilterSinker {
 public:
  explicit FilterSinker(PlanBuilder& builder) : builder_(builder), exprs_(builder.exprs()) {}

  const LogicalNode* sink(const LogicalNode* node, ExprList predicates) {
    return std::visit([&](const auto& op) { return sink(node, op, predicates); }, node->op);
  }

 private:
  // `lower` rewrites a predicate over the columns of the given input, or gives nullptr if the
  // predicate must stay above the node.
  const LogicalNode* sink_through(const LogicalNode* node, ExprList predicates,
                                  absl::FunctionRef<const Expr*(const Expr*, size_t)> lower) {
    NodeVector inputs;
    ExprVector staying;
    for (const LogicalNode* input : node->inputs) {
      ExprVector below;
      for (const Expr* predicate : predicates) {
        if (const Expr* lowered = lower(predicate, inputs.size())) {
          below.push_back(lowered);
        } else if (inputs.empty()) {
          staying.push_back(predicate);
        }
      }
      inputs.push_back(sink(input, below));
    }
    return builder_.filter(builder_.with_inputs(node, inputs), staying);
  }

  // Gives a test of whether a predicate may move below a grouping, a window or a union, whose rows
  // can be filtered on `columns`. A correlated predicate is harder to unnest once it is below such
  // an operator, so it moves only if that may avoid an error.
  auto entering(const LogicalNode* node, ExprList predicates, const ColumnSet& columns) {
    const bool spares =
        !node->columns.contains(columns_of(predicates)) &&
        (std::ranges::any_of(predicates, &Expr::can_fail) || can_fail(builder_, node));
    return [node, spares, &columns](const Expr* predicate) {
      const ColumnSet own = predicate->columns & node->columns;
      return !own.empty() && columns.contains(own) && (spares || own == predicate->columns);
    };
  }

  const LogicalNode* sink_on_keys(const LogicalNode* node, ExprList predicates,
                                  const ColumnSet& keys) {
    const auto enters = entering(node, predicates, keys);
    return sink_through(node, predicates, [&](const Expr* predicate, size_t /*input*/) {
      return enters(predicate) ? predicate : nullptr;
    });
  }

  const LogicalNode* sink(const LogicalNode* node, const auto& /*op*/, ExprList predicates) {
    return builder_.filter(
        map_inputs(builder_, node, [this](const LogicalNode* input) { return sink(input, {}); }),
        predicates);
  }

  const LogicalNode* sink(const LogicalNode* node, const Filter& filter, ExprList predicates) {
    ExprVector moving;
    ExprVector staying;
    for (const ExprList list : {filter.conjuncts, predicates}) {
      for (const Expr* predicate : list)
        (predicate->is_volatile() ? staying : moving).push_back(predicate);
    }
    return builder_.filter(sink(node->input(), moving), staying);
  }

  const LogicalNode* sink(const LogicalNode* node, const Project& project, ExprList predicates) {
    const Substitution definitions(exprs_, project.computed);
    return sink_through(node, predicates, [&](const Expr* predicate, size_t /*input*/) {
      return can_inline(predicate, definitions) ? definitions(predicate) : nullptr;
    });
  }

  const LogicalNode* sink(const LogicalNode* node, const Aggregate& aggregate,
                          ExprList predicates) {
    return sink_on_keys(node, predicates, aggregate.keys);
  }

  const LogicalNode* sink(const LogicalNode* node, const Window& window, ExprList predicates) {
    return sink_on_keys(node, predicates, window.partition);
  }

  const LogicalNode* sink(const LogicalNode* node, const UnionAll& union_all, ExprList predicates) {
    const auto enters = entering(node, predicates, node->columns);
    return sink_through(node, predicates, [&](const Expr* predicate, size_t input) {
      return enters(predicate)
                 ? Substitution(exprs_, union_all.columns, union_all.sources[input])(predicate)
                 : nullptr;
    });
  }

  const LogicalNode* sink(const LogicalNode* node, const Join& join, ExprList predicates) {
    const bool is_inner = join.kind == JoinKind::Inner;
    const bool dependent = is_dependent_join(node);
    const ColumnSet of_right = (node->columns - node->left()->columns) | node->right()->columns;
    const auto is_about_left = [&](const Expr* predicate) {
      return !predicate->is_volatile() && !predicate->columns.intersects(of_right);
    };
    const auto is_about_right = [&](const Expr* predicate) {
      return !predicate->is_volatile() && !dependent &&
             !predicate->columns.intersects(node->left()->columns);
    };
    ExprVector left;
    ExprVector right;
    ExprVector conditions;
    ExprVector above;
    const bool filters_right = is_inner || (join.kind == JoinKind::Left && has_failing_expr(node));
    for (const Expr* condition : join.conditions) {
      if (is_inner && is_about_left(condition)) {
        left.push_back(condition);
      } else {
        (filters_right && is_about_right(condition) ? right : conditions).push_back(condition);
      }
    }
    for (const Expr* predicate : predicates) {
      if (join.kind != JoinKind::Full && is_about_left(predicate)) {
        left.push_back(predicate);
      } else if (!is_inner || dependent) {
        above.push_back(predicate);
      } else {
        (is_about_right(predicate) ? right : conditions).push_back(predicate);
      }
    }
    const LogicalNode* new_left = sink(node->left(), left);
    return builder_.filter(builder_.join(join.kind, new_left, sink(node->right(), right),
                                         conditions, join.test, join.mark),
                           above);
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
};

}  // namespace

const LogicalNode* filter_before_subqueries(PlanBuilder& builder, const LogicalNode* root) {
  return FilterSinker(builder).sink(root, {});
}

}  // namespace sextant
