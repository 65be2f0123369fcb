#include "optimizer/rewrite/join_kinds.h"

#include <algorithm>
#include <vector>

#include "optimizer/ir/nullability.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/plan_copy.h"
#include "optimizer/ir/properties.h"
#include "optimizer/rewrite/rules.h"

namespace sextant {
namespace {

bool has_exactly_one_row(const LogicalNode* node) {
  while (node->as<Project>() != nullptr) node = node->input();
  if (const auto* values = node->as<Values>()) return values->row_count == 1;
  const auto* aggregate = node->as<Aggregate>();
  return aggregate != nullptr && aggregate->keys.empty() && aggregate->grouping_sets.empty();
}

class JoinStrengthener {
 public:
  JoinStrengthener(PlanContext& context, const LogicalNode* node, ExprVector& predicates,
                   const ColumnSet& nulls_discarded)
      : context_(context),
        builder_(context.builder),
        exprs_(builder_.exprs()),
        node_(node),
        join_(*node->as<Join>()),
        predicates_(predicates),
        nulls_discarded_(nulls_discarded) {}

  const LogicalNode* strengthen() {
    switch (join_.kind) {
      case JoinKind::Inner: return node_;
      case JoinKind::Left: return strengthen_left();
      case JoinKind::Full: return strengthen_full();
      case JoinKind::Semi:
        return matches_once() && use(kFlattenSemiJoin) ? as(JoinKind::Inner) : node_;
      case JoinKind::Anti:
        return test_is_two_valued() ? with_test_as_condition(JoinKind::Anti) : node_;
      case JoinKind::Mark: return strengthen_mark();
      case JoinKind::Single: break;
    }
    if (matches_once()) return as(JoinKind::Left);
    // What remains is a scalar subquery, as in WHERE x = (SELECT ...). If it is uncorrelated and
    // its NULL is discarded above, the check for a second row can run by itself. The checked row is
    // then inner-joined, wherever it filters best.
    if (!join_.conditions.empty() || node_->left()->as<Values>() != nullptr ||
        !discards_padding(node_->right()) || node_->has_volatile || !use(kOuterToInnerJoin)) {
      return node_;
    }
    // The limit drops no row, but it makes the check one relation that the search cannot take
    // apart.
    const Limit two{exprs_.literal(Value::integer(kInt64, 2))};
    const LogicalNode* checked =
        builder_.join(JoinKind::Single, builder_.single_row(), node_->right());
    return builder_.join(JoinKind::Inner, node_->left(), builder_.make(two, {checked}));
  }

 private:
  bool use(std::string_view rule) {
    if (!context_.rule_enabled(rule)) return false;
    context_.note_fired(rule);
    return true;
  }

  const LogicalNode* as(JoinKind kind) {
    return builder_.make(Join{kind, join_.conditions}, node_->inputs);
  }

  const LogicalNode* with_test_as_condition(JoinKind kind) {
    ExprVector conditions(join_.conditions.begin(), join_.conditions.end());
    if (join_.test != nullptr) conditions.push_back(join_.test);
    return builder_.join(kind, node_->left(), node_->right(), conditions, nullptr,
                         kind == JoinKind::Mark ? join_.mark : kNoColumn);
  }

  bool matches_once() { return matches_at_most_once(builder_, node_->right(), join_.conditions); }

  bool test_is_two_valued() {
    return join_.test != nullptr &&
           is_never_null(
               join_.test,
               Properties(builder_, node_->left()).non_null_among(join_.test->columns) |
                   Properties(builder_, node_->right()).non_null_among(join_.test->columns));
  }

  // Whether the rows in which the input is replaced by NULLs are all discarded above.
  bool discards_padding(const LogicalNode* input) const {
    return nulls_discarded_.intersects(input->columns) ||
           std::ranges::any_of(predicates_, [&](const Expr* predicate) {
             return rejects_nulls(predicate, input->columns);
           });
  }

  bool take(const Expr* predicate) {
    const auto taken = std::ranges::remove(predicates_, predicate);
    predicates_.erase(taken.begin(), taken.end());
    return !taken.empty();
  }

  const LogicalNode* strengthen_left() {
    if (join_.conditions.empty() && has_exactly_one_row(node_->right())) return as(JoinKind::Inner);
    if (discards_padding(node_->right()) && use(kOuterToInnerJoin)) return as(JoinKind::Inner);

    // What follows makes an anti join, with NULLs in place of the right columns. A native query
    // cannot have that, since the engine's types of those NULLs cannot be written.
    if (exprs_.is_native()) return node_;
    // If a right column r is never NULL in a match, `r IS NULL` keeps exactly the unmatched rows.
    const auto keeps_only_unmatched = [&](const Expr* predicate) {
      if (predicate->kind != ExprKind::IsNull || !predicate->args[0]->is_column() ||
          !node_->right()->columns.contains(predicate->columns)) {
        return false;
      }
      return rejects_nulls(exprs_.conjunction(join_.conditions), predicate->columns) ||
             Properties(builder_, node_->right()).non_null_among(predicate->columns) ==
                 predicate->columns;
    };
    const auto* found = std::ranges::find_if(predicates_, keeps_only_unmatched);
    if (found == predicates_.end()) return node_;
    take(*found);
    Substitution renamed(exprs_);
    const LogicalNode* right = copy_subtree(builder_, node_->right(), renamed);
    const Expr* condition = renamed(exprs_.conjunction(join_.conditions));
    std::vector<Assignment> nulls;
    for (const ColumnId column : node_->right()->columns) {
      nulls.push_back({column, exprs_.null(exprs_.info(column).type)});
    }
    return builder_.extend(builder_.join(JoinKind::Anti, node_->left(), right, {&condition, 1}),
                           nulls);
  }

  const LogicalNode* strengthen_full() {
    if (discards_padding(node_->left()) && use(kOuterToInnerJoin)) return as(JoinKind::Left);
    if (discards_padding(node_->right()) && use(kOuterToInnerJoin)) {
      return builder_.join(JoinKind::Left, node_->right(), node_->left(), join_.conditions);
    }
    return node_;
  }

  const LogicalNode* strengthen_mark() {
    const Expr* mark = exprs_.column(join_.mark);
    const auto with_mark = [&](const LogicalNode* join, bool value) {
      return builder_.extend(join, std::array{Assignment{join_.mark, exprs_.boolean(value)}});
    };
    if (take(mark)) return with_mark(with_test_as_condition(JoinKind::Semi), true);
    if (take(exprs_.negation(mark))) {
      return with_mark(
          builder_.make(Join{JoinKind::Anti, join_.conditions, join_.test}, node_->inputs), false);
    }
    return test_is_two_valued() ? with_test_as_condition(JoinKind::Mark) : node_;
  }

  PlanContext& context_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const LogicalNode* node_;
  const Join& join_;
  ExprVector& predicates_;
  const ColumnSet& nulls_discarded_;
};

}  // namespace

const LogicalNode* strengthen_join(PlanContext& context, const LogicalNode* join,
                                   ExprVector& predicates, const ColumnSet& nulls_discarded) {
  return JoinStrengthener(context, join, predicates, nulls_discarded).strengthen();
}

}  // namespace sextant
