// Keeps an expression in a correlated subquery from failing on inner rows that no outer row
// matches. A filter, projection or join condition that can fail is wrapped in a CASE on the
// correlated conditions that select its rows.
//
//   Before: SELECT (SELECT count(*) FROM line WHERE invoice = i.id AND amount / qty > 1)
//           FROM invoice i
//   After:  SELECT (SELECT count(*) FROM line WHERE invoice = i.id
//                   AND CASE WHEN invoice = i.id THEN amount / qty > 1 END)
//           FROM invoice i
//
// The value is the same on every row that the subquery keeps. But the expression now reads the
// outer row, so it cannot be pushed down to the scan of the inner table. Aggregates and windows
// need no guard, since no rule moves them down.

#include <algorithm>
#include <vector>

#include "optimizer/ir/guards.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/rewrite/spare_rows.h"

namespace sextant {
namespace {

// Whether some part of the expression can fail and reads only inner columns. Such a part could be
// evaluated on an inner row before that is matched with an outer one.
bool fails_on_inner_row(const Expr* expr, const ColumnSet& outer) {
  if (!expr->can_fail || outer.contains(expr->columns)) return false;
  return !expr->columns.intersects(outer) || std::ranges::any_of(expr->args, [&](const Expr* arg) {
    return fails_on_inner_row(arg, outer);
  });
}

class InnerRowGuarder {
 public:
  // In a nested subquery, `enclosing` holds the correlated conditions that selected its outer row.
  InnerRowGuarder(PlanBuilder& builder, ExprList enclosing)
      : builder_(builder), exprs_(builder.exprs()), enclosing_(enclosing) {}

  // Adds to `matched`, which starts empty, the correlated conditions that the node's rows satisfy.
  const LogicalNode* visit(const LogicalNode* node, ExprVector& matched) {
    if (node->outer_columns.empty() && !enclosing_.empty())
      return InnerRowGuarder(builder_, {}).visit(node, matched);
    if (const auto* filter = node->as<Filter>()) return guard_filter(node, *filter, matched);
    if (const auto* project = node->as<Project>()) return guard_project(node, *project, matched);
    if (const auto* join = node->as<Join>()) return guard_join(node, *join, matched);
    return map_inputs(builder_, node, [this](const LogicalNode* input) {
      ExprVector within;
      return visit(input, within);
    });
  }

 private:
  ExprVector after_enclosing(ExprList matched) const {
    ExprVector all(enclosing_.begin(), enclosing_.end());
    all.insert(all.end(), matched.begin(), matched.end());
    return all;
  }

  const Expr* tied(ExprList matched, const Expr* expr) const {
    return matched.empty() ? expr : guarded(exprs_, after_enclosing(matched), expr);
  }

  const LogicalNode* guard_filter(const LogicalNode* node, const Filter& filter,
                                  ExprVector& matched) {
    const LogicalNode* input = visit(node->input(), matched);
    const ColumnSet& outer = node->outer_columns;
    ExprVector conjuncts;
    ExprVector risky;
    for (const Expr* conjunct : filter.conjuncts) {
      // The first correlated condition has no other to guard it, so it is tested on every row.
      const bool selects = conjunct->columns.intersects(outer) && !conjunct->is_volatile();
      const bool waits = fails_on_inner_row(conjunct, outer) && !(selects && matched.empty());
      // A conjunct that can fail may rely on earlier ones to guard it, so once one is put off, all
      // later ones that can fail are too.
      if (waits || (conjunct->can_fail && !risky.empty() && !(selects && matched.empty()))) {
        risky.push_back(conjunct);
        continue;
      }
      conjuncts.push_back(conjunct);
      if (selects) matched.push_back(conjunct);
    }
    if (risky.empty() || matched.empty()) return builder_.with_inputs(node, {&input, 1});
    for (const Expr* conjunct : risky) conjuncts.push_back(tied(matched, conjunct));
    return builder_.filter(input, conjuncts);
  }

  const LogicalNode* guard_project(const LogicalNode* node, const Project& project,
                                   ExprVector& matched) {
    const LogicalNode* input = visit(node->input(), matched);
    if (matched.empty()) return builder_.with_inputs(node, {&input, 1});
    std::vector<Assignment> computed(project.computed.begin(), project.computed.end());
    for (Assignment& assignment : computed) {
      if (assignment.expr->can_fail) assignment.expr = tied(matched, assignment.expr);
    }
    return builder_.project(input, project.kept | (columns_of(matched) & input->columns), computed);
  }

  const LogicalNode* guard_join(const LogicalNode* node, const Join& join, ExprVector& matched) {
    ExprVector of_left;
    ExprVector of_right;
    const LogicalNode* left = visit(node->left(), of_left);
    const bool dependent = is_dependent_join(node);
    const LogicalNode* right =
        InnerRowGuarder(builder_, after_enclosing(dependent ? ExprList(of_left) : ExprList{}))
            .visit(node->right(), of_right);
    if (dependent) of_right.clear();
    if (join.kind != JoinKind::Full) matched = of_left;
    if (join.kind == JoinKind::Inner)
      matched.insert(matched.end(), of_right.begin(), of_right.end());

    const auto guard_part = [&](const Expr* part) {
      if (!part->can_fail) return part;
      ExprVector guard = part->columns.intersects(left->columns) ? of_left : ExprVector{};
      if (part->columns.intersects(right->columns))
        guard.insert(guard.end(), of_right.begin(), of_right.end());
      return tied(guard, part);
    };
    // Each side of a comparison is guarded by itself, so that an equality can still be hashed.
    return map_exprs(
        builder_, builder_.with_inputs(node, std::array{left, right}), [&](const Expr* condition) {
          return condition->kind == ExprKind::Compare ? map_args(exprs_, condition, guard_part)
                                                      : guard_part(condition);
        });
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  ExprList enclosing_;
};

}  // namespace

const LogicalNode* guard_inner_rows(PlanBuilder& builder, const LogicalNode* root) {
  ExprVector matched;
  return InnerRowGuarder(builder, {}).visit(root, matched);
}

}  // namespace sextant
