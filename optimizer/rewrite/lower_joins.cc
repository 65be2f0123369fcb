// Rewrites the joins that only subqueries need (Mark, Single, and Anti with a test) as left joins,
// groupings and windows, for an engine that lacks them.
//
// Each form has to learn how many matches a left row has. If the join's conditions are all
// equalities, a row's matches all have the same keys, so the right input is counted by its keys.
// Under any other condition the left rows are numbered before the join, and a window partitioned by
// that number sees each row's matches.
//
//   Before: SELECT EXISTS (SELECT FROM b WHERE b.k = a.k) FROM a
//   After:  SELECT s.n IS NOT NULL
//           FROM a LEFT JOIN (SELECT k, count(*) AS n FROM b GROUP BY k) s ON s.k = a.k

#include <vector>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/subquery_effects.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

// A join whose conditions use the right input only in equalities on the columns `keys`.
struct KeyedJoin {
  const LogicalNode* right = nullptr;
  ColumnSet keys;
  ExprVector conditions;
};

class JoinLowerer {
 public:
  JoinLowerer(PlanContext& context, LogicalQuery& query, const LogicalNode* node)
      : builder_(context.builder),
        exprs_(builder_.exprs()),
        has_spools_(context.profile.spool),
        query_(query),
        node_(node),
        join_(*node->as<Join>()) {}

  const LogicalNode* mark() {
    const LogicalNode* marked = marked_by_keys(join_.mark);
    return marked != nullptr ? marked : marked_by_rows();
  }

  const LogicalNode* anti() {
    const ColumnId mark = exprs_.add_column({.name = "found", .type = kBool});
    if (const LogicalNode* marked = marked_by_keys(mark)) {
      return builder_.filter(marked, std::array{exprs_.negation(exprs_.column(mark))});
    }
    return builder_.join(JoinKind::Anti, node_->left(), node_->right(), unless_test_is_false());
  }

  const LogicalNode* single() {
    const WindowCall matches = count_over_partition();
    if (const std::optional<KeyedJoin> keyed = by_keys()) {
      const LogicalNode* counted = window(keyed->right, keyed->keys, {}, matches);
      return checked(builder_.join(JoinKind::Left, node_->left(), counted, keyed->conditions),
                     matches.column);
    }
    const WindowCall number = builder_.window_call(builtin::kRowNumber, {});
    const LogicalNode* pairs = builder_.join(JoinKind::Left, window(node_->left(), {}, {}, number),
                                             node_->right(), join_.conditions);
    return checked(window(pairs, {number.column}, {}, matches), matches.column);
  }

 private:
  // Gives nothing if a condition reads both inputs and is not an equality.
  std::optional<KeyedJoin> by_keys() {
    KeyedJoin keyed{node_->right()};
    const ColumnSet& right_columns = node_->right()->columns;
    for (const Expr* condition : join_.conditions) {
      if (condition->is_volatile()) return {};
      if (!condition->columns.intersects(right_columns)) {
        keyed.conditions.push_back(condition);
      } else if (right_columns.contains(condition->columns)) {
        keyed.right = builder_.filter(keyed.right, {&condition, 1});
      } else if (const std::optional<JoinKey> key = as_join_key(condition, right_columns);
                 key && can_group(key->right->engine_type)) {
        const Expr* column = as_column(keyed.right, key->right);
        keyed.keys.insert(column->column);
        keyed.conditions.push_back(exprs_.compare(condition->comparison, key->left, column));
      } else {
        return {};
      }
    }
    return keyed;
  }

  const Expr* as_column(const LogicalNode*& input, const Expr* expr) {
    if (expr->is_column()) return expr;
    const Assignment computed = builder_.assign(expr);
    input = builder_.extend(input, {&computed, 1});
    return exprs_.column(computed.column);
  }

  // Returns nullptr unless the conditions and the test are equalities.
  const LogicalNode* marked_by_keys(ColumnId mark) {
    std::optional<KeyedJoin> keyed = by_keys();
    if (!keyed) return nullptr;
    const LogicalNode* joined = node_->left();
    if (join_.test == nullptr) {
      const Expr* found = join_summary(joined, *keyed, {}).front();
      return builder_.extend(joined, std::array{Assignment{mark, is_positive(found)}});
    }
    const std::optional<JoinKey> tested = as_join_key(join_.test, node_->right()->columns);
    if (!tested || tested->nulls_match || join_.test->is_volatile() ||
        !can_group(tested->right->engine_type)) {
      return nullptr;
    }
    // The right input is read twice below. If it reads a recursion's work table, it cannot be
    // shared and has to be copied, so both copies must give the same rows.
    if (!keyed->right->outer_columns.empty() && !is_repeatable(exprs_, keyed->right))
      return nullptr;

    const Expr* value = as_column(keyed->right, tested->right);
    Substitution renamed(exprs_);
    KeyedJoin equal{second_reader(keyed->right, renamed), renamed(keyed->keys | value->columns)};
    for (const Expr* condition : keyed->conditions) equal.conditions.push_back(renamed(condition));
    equal.conditions.push_back(exprs_.compare(Comparison::Equal, tested->left, renamed(value)));
    const Expr* equal_rows = join_summary(joined, equal, {}).front();
    const ExprVector counts = join_summary(joined, *keyed, {&value, 1});
    const Expr* unknown = exprs_.disjunction(std::array{
        exprs_.conjunction(std::array{is_positive(counts[0]), exprs_.is_null(tested->left)}),
        exprs_.compare(Comparison::Greater, counts[0], counts[1])});
    const Expr* verdict =
        exprs_.case_when(std::array{is_positive(equal_rows), exprs_.boolean(true), unknown,
                                    exprs_.null(kBool), exprs_.boolean(false)});
    return builder_.extend(joined, std::array{Assignment{mark, verdict}});
  }

  // Left-joins `left` to counts of the right input by its keys. Returns the number of a row's
  // matches, followed by the number of non-NULL values of each of `counted` among them. The counts
  // are NULL or 0 for a row without a match.
  ExprVector join_summary(const LogicalNode*& left, const KeyedJoin& keyed, ExprList counted) {
    std::vector calls{builder_.aggregate_call(builtin::kCount, {})};
    for (const Expr* const& expr : counted) {
      calls.push_back(builder_.aggregate_call(builtin::kCount, {&expr, 1}));
    }
    left = builder_.join(JoinKind::Left, left, builder_.aggregate(keyed.right, keyed.keys, calls),
                         keyed.conditions);
    ExprVector counts;
    for (const AggregateCall& call : calls) counts.push_back(exprs_.column(call.column));
    return counts;
  }

  // Gives the same rows under fresh columns. If they are put into a CTE for that, `rows` is changed
  // to read it too.
  const LogicalNode* second_reader(const LogicalNode*& rows, Substitution& renamed) {
    if (rows->outer_columns.empty() && (has_spools_ || rows->has_volatile)) {
      rows = share_subtree(builder_, query_, rows, "candidates");
    }
    return copy_subtree(builder_, rows, renamed);
  }

  // Computes the mark under any condition, by keeping each left row's best match. A match on which
  // the test is true ranks before one on which it is NULL.
  const LogicalNode* marked_by_rows() {
    const WindowCall number = builder_.window_call(builtin::kRowNumber, {});
    const Assignment present = builder_.assign(exprs_.boolean(true), "present");
    const LogicalNode* pairs =
        builder_.join(JoinKind::Left, window(node_->left(), {}, {}, number),
                      builder_.extend(node_->right(), {&present, 1}), unless_test_is_false());
    const Assignment verdict{
        join_.mark, exprs_.case_when(std::array{
                        exprs_.is_null(exprs_.column(present.column)), exprs_.boolean(false),
                        join_.test != nullptr ? join_.test : exprs_.boolean(true)})};
    const WindowCall place = builder_.window_call(builtin::kRowNumber, {});
    const LogicalNode* ranked =
        window(builder_.extend(pairs, {&verdict, 1}), {number.column},
               builder_.arena().list({SortKey{join_.mark, Direction::Descending}}), place);
    return builder_.filter(
        ranked, std::array{exprs_.compare(Comparison::Equal, exprs_.column(place.column), one())});
  }

  ExprVector unless_test_is_false() {
    ExprVector conditions(join_.conditions.begin(), join_.conditions.end());
    if (join_.test != nullptr) {
      conditions.push_back(exprs_.coalesce(std::array{join_.test, exprs_.boolean(true)}));
    }
    return conditions;
  }

  // Raises an error for a row that has several matches. It uses a cast that fails, since that is
  // the only way to raise an error that every engine has.
  const LogicalNode* checked(const LogicalNode* pairs, ColumnId matches) {
    const Expr* text = exprs_.case_when(
        std::array{exprs_.compare(Comparison::Greater, exprs_.column(matches), one()),
                   exprs_.literal(Value::string("a subquery used as a value gave several rows")),
                   exprs_.literal(Value::string("1"))});
    return builder_.filter(
        pairs, std::array{exprs_.compare(Comparison::Equal, exprs_.cast(text, kInt64), one())});
  }

  WindowCall count_over_partition() {
    return {.column = builder_.aggregate_call(builtin::kCount, {}).column,
            .aggregate = &builtin::kCount};
  }

  const LogicalNode* window(const LogicalNode* input, ColumnSet partition, Order order,
                            const WindowCall& call) {
    return builder_.make(Window{std::move(partition), order, builder_.arena().list({call})},
                         {input});
  }

  const Expr* one() { return exprs_.literal(Value::integer(kInt64, 1)); }

  const Expr* is_positive(const Expr* count) {
    return exprs_.coalesce(std::array{exprs_.compare(Comparison::GreaterOrEqual, count, one()),
                                      exprs_.boolean(false)});
  }

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  bool has_spools_;
  LogicalQuery& query_;
  const LogicalNode* node_;
  const Join& join_;
};

}  // namespace

void lower_joins(PlanContext& context, LogicalQuery& query) {
  const EngineProfile& profile = context.profile;
  if (profile.mark_join && profile.single_join) return;
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    const auto* join = node->as<Join>();
    if (join == nullptr) return node;
    if (join->test != nullptr && engine_mistakes_subqueries(context))
      context.keep_original("the engine has its own way with NULLs in the subquery of an IN");
    JoinLowerer lowerer(context, query, node);
    const LogicalNode* lowered = node;
    if (join->kind == JoinKind::Single) {
      if (!profile.single_join) lowered = lowerer.single();
    } else if (!profile.mark_join) {
      if (join->kind == JoinKind::Mark) lowered = lowerer.mark();
      if (join->kind == JoinKind::Anti && join->test != nullptr) lowered = lowerer.anti();
    }
    return context.builder.project(lowered, node->columns);
  });
}

}  // namespace sextant
