#include <array>

#include "optimizer/emit/substrait/plan_writer.h"
#include "optimizer/ir/engine_conditions.h"
#include "optimizer/ir/expr_tools.h"

namespace sextant::substrait {
namespace {

using JoinRel = v1::JoinRel;

JoinRel::JoinType join_type(JoinKind kind, bool swapped) {
  switch (kind) {
    case JoinKind::Inner: return JoinRel::JOIN_TYPE_INNER;
    case JoinKind::Left: return swapped ? JoinRel::JOIN_TYPE_RIGHT : JoinRel::JOIN_TYPE_LEFT;
    case JoinKind::Full: return JoinRel::JOIN_TYPE_OUTER;
    case JoinKind::Semi: return JoinRel::JOIN_TYPE_LEFT_SEMI;
    case JoinKind::Anti: return JoinRel::JOIN_TYPE_LEFT_ANTI;
    case JoinKind::Mark: return JoinRel::JOIN_TYPE_LEFT_MARK;
    case JoinKind::Single: return JoinRel::JOIN_TYPE_LEFT_SINGLE;
  }
  std::unreachable();
}

}  // namespace

// The build side goes on the right, or for DataFusion on the left. Semi, anti, mark and single
// joins are never swapped, because few consumers support their mirrored forms.
PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const Join& op,
                                  const ColumnSet& wanted) {
  const bool marks = op.kind == JoinKind::Mark || op.test != nullptr;
  if (for_datafusion() && (marks || op.kind == JoinKind::Single)) {
    refuse(marks ? "a mark join" : "a single join");
  }
  // DataFusion would give a row for each matching pair.
  if (for_datafusion() && !emits_right(op.kind) && wanted.empty() &&
      !columns_of(op.conditions).intersects(node->left()->columns)) {
    refuse("a semi or anti join of which no column is read");
  }
  Rel left = write_input(node, wanted, 0);
  Rel right = write_input(node, wanted, 1);
  if (marks) {
    Rel rel = marked(std::move(left), std::move(right), op);
    if (op.kind == JoinKind::Mark) return rel;
    const Expr* is_unmatched = exprs_.negation(exprs_.column(rel.fields.back()));
    return filtered(std::move(rel), {&is_unmatched, 1});
  }
  const ExprVector conditions = for_datafusion()
                                    ? keyed_by_fields(left, right, op.conditions)
                                    : ExprVector(op.conditions.begin(), op.conditions.end());
  const bool swapped = emits_right(op.kind) && op.kind != JoinKind::Single &&
                       (tree_.joins.at(node).build == JoinSide::Right) == for_datafusion();
  if (swapped) std::swap(left, right);
  const size_t left_width = left.fields.size();
  Rel rel = joined(join_type(op.kind, swapped), std::move(left), std::move(right), conditions);
  if (!emits_right(op.kind)) rel.fields.resize(left_width);
  return rel;
}

// Writes a mark join. Substrait has one join expression, and any NULL from it can make the mark
// NULL, while in Sextant only `test` may do that. So the other conditions are made two-valued. a =
// b becomes a = b AND a IS NOT NULL AND b IS NOT NULL, which the consumer can still hash on.
PlanWriter::Rel PlanWriter::marked(Rel left, Rel right, const Join& op) {
  ExprVector conditions;
  for (const Expr* condition : op.conditions) {
    if (condition->kind != ExprKind::Compare || condition->is_volatile()) {
      conditions.push_back(
          exprs_.compare(Comparison::NotDistinct, condition, exprs_.boolean(true)));
      continue;
    }
    conditions.push_back(condition);
    if (!is_strict(condition->comparison)) continue;
    for (const Expr* operand : condition->args) {
      conditions.push_back(exprs_.negation(exprs_.is_null(operand)));
    }
  }
  if (op.test != nullptr) conditions.push_back(op.test);
  const size_t left_width = left.fields.size();
  Rel rel = joined(JoinRel::JOIN_TYPE_LEFT_MARK, std::move(left), std::move(right), conditions);
  rel.fields.resize(left_width);
  rel.fields.push_back(op.kind == JoinKind::Mark ? op.mark : fresh_column(kBool));
  return rel;
}

// DataFusion treats every = or IS NOT DISTINCT FROM between two fields as a join key, even if both
// are from one input, and the last such comparison decides whether NULLs match in all of them. So
// each true key is written as = between fields, and any other equality is hidden under IS TRUE.
ExprVector PlanWriter::keyed_by_fields(Rel& left, Rel& right, ExprList conditions) {
  const ColumnSet right_columns(right.fields);
  std::vector<Assignment> left_keys;
  std::vector<Assignment> right_keys;
  ExprVector written;
  for (const Expr* condition : with_strict_keys(exprs_, conditions, right_columns)) {
    if (const std::optional<JoinKey> key = as_join_key(condition, right_columns)) {
      condition = exprs_.compare(Comparison::Equal, as_field(key->left, left_keys),
                                 as_field(key->right, right_keys));
    } else if (condition->is(Comparison::Equal) || condition->is(Comparison::NotDistinct)) {
      condition = exprs_.compare(Comparison::NotDistinct, condition, exprs_.boolean(true));
    }
    written.push_back(condition);
  }
  left = extended(std::move(left), left_keys);
  right = extended(std::move(right), right_keys);
  return written;
}

// The result lists the fields of both inputs. For a join type that emits fewer, the caller trims
// them.
PlanWriter::Rel PlanWriter::joined(JoinRel::JoinType type, Rel left, Rel right,
                                   ExprList conditions) {
  Rel rel{.fields = std::move(left.fields)};
  rel.fields.insert(rel.fields.end(), right.fields.begin(), right.fields.end());
  const auto attach = [&](auto& body) {
    rel.common = body.mutable_common();
    *body.mutable_left() = std::move(left.message);
    *body.mutable_right() = std::move(right.message);
  };
  if (type == JoinRel::JOIN_TYPE_INNER && conditions.empty()) {
    attach(*rel.message.mutable_cross());
    return rel;
  }
  JoinRel& join = *rel.message.mutable_join();
  attach(join);
  join.set_type(type);
  writer_->read_from(rel.fields);
  *join.mutable_expression() = writer_->write(exprs_.conjunction(conditions)).message;
  return rel;
}

}  // namespace sextant::substrait
