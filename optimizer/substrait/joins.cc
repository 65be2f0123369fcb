#include <algorithm>

#include "optimizer/build/repeated_operands.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/substrait/reader.h"

namespace sextant::substrait {
namespace {

struct JoinShape {
  JoinKind kind;
  bool swapped = false;
};

JoinShape shape_of(v1::JoinRel::JoinType type) {
  using Rel = v1::JoinRel;
  switch (type) {
    case Rel::JOIN_TYPE_INNER: return {JoinKind::Inner};
    case Rel::JOIN_TYPE_OUTER: return {JoinKind::Full};
    case Rel::JOIN_TYPE_LEFT: return {JoinKind::Left};
    case Rel::JOIN_TYPE_RIGHT: return {JoinKind::Left, true};
    case Rel::JOIN_TYPE_LEFT_SEMI: return {JoinKind::Semi};
    case Rel::JOIN_TYPE_RIGHT_SEMI: return {JoinKind::Semi, true};
    case Rel::JOIN_TYPE_LEFT_ANTI: return {JoinKind::Anti};
    case Rel::JOIN_TYPE_RIGHT_ANTI: return {JoinKind::Anti, true};
    case Rel::JOIN_TYPE_LEFT_SINGLE: return {JoinKind::Single};
    case Rel::JOIN_TYPE_RIGHT_SINGLE: return {JoinKind::Single, true};
    case Rel::JOIN_TYPE_LEFT_MARK: return {JoinKind::Mark};
    case Rel::JOIN_TYPE_RIGHT_MARK: return {JoinKind::Mark, true};
    default: malformed("the join's type is not given");
  }
}

// Converts by name, since the two enums have the same names but different numbers.
v1::JoinRel::JoinType logical_type(v1::JoinType physical) {
  v1::JoinRel::JoinType type{};
  v1::JoinRel::JoinType_Parse(v1::JoinType_Name(physical), &type);
  return type;
}

}  // namespace

Rows Reader::join(v1::JoinRel::JoinType type, Rows left, Rows right,
                  const v1::Expression* condition, ExprVector keys) {
  const auto [kind, swapped] = shape_of(type);
  Rows& kept = swapped ? right : left;
  const LogicalNode* other = swapped ? left.plan : right.plan;
  Input input = input_of({builder_.join(JoinKind::Inner, kept.plan, other), left.outputs});
  input.fields.insert(input.fields.end(), right.outputs.begin(), right.outputs.end());
  ExprVector conditions = std::move(keys);
  if (condition != nullptr)
    conditions.push_back(coercion_.condition(expression(*condition, input), "a join"));

  if (kind == JoinKind::Mark) {
    if (input.draft.has_deferred()) unsupported("a subquery in the condition of a mark join");
    return mark_join(std::move(kept), other, exprs_.conjunction(conditions));
  }
  input.draft.join_on(kind, conditions);
  return {input.draft.plan(),
          emits_right(kind) ? std::move(input.fields) : std::move(kept.outputs)};
}

// Splits the condition in two. Terms that are never NULL filter the other side's rows, and may
// become join keys. The rest form the test, which can make the mark NULL.
Rows Reader::mark_join(Rows kept, const LogicalNode* other, const Expr* condition) {
  sql::check_tree_size(condition);
  const ExprList terms = conjuncts_of(condition);
  const auto has_value = [&](const Expr* operand) {
    return is_never_null(operand, {}) ||
           std::ranges::contains(terms, exprs_.negation(exprs_.is_null(operand)));
  };
  ExprVector choosing;
  ExprVector tested;
  for (const Expr* term : terms) {
    const bool is_known = is_never_null(term, {}) || (term->kind == ExprKind::Compare &&
                                                      std::ranges::all_of(term->args, has_value));
    (is_known && !term->is_volatile() ? choosing : tested).push_back(term);
  }
  sql::PlanDraft draft(builder_, kept.plan);
  const Expr* mark = draft.mark(builder_.filter(other, choosing),
                                tested.empty() ? nullptr : exprs_.conjunction(tested));
  draft.supply(mark->columns);
  kept.outputs.push_back({"mark", mark});
  return {draft.plan(), std::move(kept.outputs)};
}

Rows Reader::direct(const v1::CrossRel& rel) {
  Rows left = relation(rel.left(), "left");
  return join(v1::JoinRel::JOIN_TYPE_INNER, std::move(left), relation(rel.right(), "right"),
              nullptr);
}

Rows Reader::logical_join(const v1::JoinRel& rel, Rows left, Rows right) {
  Rows rows = join(rel.type(), std::move(left), std::move(right),
                   rel.has_expression() ? &rel.expression() : nullptr);
  return rel.has_post_join_filter() ? filtered(std::move(rows), rel.post_join_filter()) : rows;
}

Rows Reader::direct(const v1::JoinRel& rel) {
  Rows left = relation(rel.left(), "left");
  return logical_join(rel, std::move(left), relation(rel.right(), "right"));
}

Rows Reader::lateral(const v1::JoinRel& rel) {
  const auto [kind, swapped] = shape_of(rel.type());
  if (swapped || kind == JoinKind::Full)
    malformed("a lateral join cannot keep the rows of its right side");
  Input left = input_of(relation(rel.left(), "left"));
  if (rel.common().has_rel_anchor()) anchored_[rel.common().rel_anchor()] = left.fields;
  enclosing_.push_back({&left, false});
  Rows right = relation(rel.right(), "right");
  enclosing_.pop_back();
  return logical_join(rel, std::move(left).rows(), std::move(right));
}

Rows Reader::direct(const v1::NestedLoopJoinRel& rel) {
  Rows left = relation(rel.left(), "left");
  return join(logical_type(rel.type()), std::move(left), relation(rel.right(), "right"),
              rel.has_expression() ? &rel.expression() : nullptr);
}

template <typename KeyedJoin>
Rows Reader::keyed_join(const KeyedJoin& rel) {
  Rows left = relation(rel.left(), "left");
  Rows right = relation(rel.right(), "right");
  ExprVector keys;
  for (const v1::JoinKey& key : rel.keys()) {
    const bool nulls_match =
        key.comparison().simple() == v1::JoinKey::SIMPLE_COMPARISON_TYPE_IS_NOT_DISTINCT_FROM;
    keys.push_back(coercion_.compare(nulls_match ? Comparison::NotDistinct : Comparison::Equal,
                                     field(key.left(), left.outputs),
                                     field(key.right(), right.outputs)));
  }
  if (rel.left_keys_size() != rel.right_keys_size())
    malformed("the two sides have different numbers of keys");
  for (int i = 0; rel.keys().empty() && i < rel.left_keys_size(); ++i) {
    keys.push_back(coercion_.compare(Comparison::Equal, field(rel.left_keys(i), left.outputs),
                                     field(rel.right_keys(i), right.outputs)));
  }
  Rows rows =
      join(logical_type(rel.type()), std::move(left), std::move(right),
           rel.has_residual_expression() ? &rel.residual_expression() : nullptr, std::move(keys));
  return rel.has_post_join_filter() ? filtered(std::move(rows), rel.post_join_filter()) : rows;
}

Rows Reader::direct(const v1::HashJoinRel& rel) { return keyed_join(rel); }

Rows Reader::direct(const v1::MergeJoinRel& rel) { return keyed_join(rel); }

}  // namespace sextant::substrait
