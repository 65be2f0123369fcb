// Lets an existence test read one row for each key. Some row of a key has x <> v exactly if the
// key's minimum or maximum x does. Likewise x < v needs only the minimum, and x > v only the
// maximum.
//
//   Before: FROM a SEMI JOIN b ON b.k = a.k AND b.x > a.v
//   After:  FROM a SEMI JOIN (SELECT k, max(x) AS m FROM b GROUP BY k) g ON g.k = a.k AND m > a.v

#include "optimizer/functions/registry.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

bool reduce_to_extremes(PlanBuilder& builder, JoinBlock::Attached& attached) {
  const ColumnSet& right = attached.right->columns;
  if (emits_right(attached.join.kind) || attached.join.test != nullptr) return false;
  ColumnSet keys;
  ExprVector conditions;
  const Expr* comparison = nullptr;
  for (const Expr* condition : attached.join.conditions) {
    const std::optional<JoinKey> key = as_join_key(condition, right);
    if (key && without_lossless_cast(key->right)->is_column()) {
      keys |= key->right->columns;
    } else if (condition->columns.intersects(right)) {
      if (comparison != nullptr) return false;
      comparison = condition;
      continue;
    }
    conditions.push_back(condition);
  }
  if (comparison == nullptr || comparison->kind != ExprKind::Compare) return false;

  const bool right_first = comparison->args[0]->columns.intersects(right);
  const Expr* value = comparison->args[right_first ? 0 : 1];
  const Expr* bound = comparison->args[right_first ? 1 : 0];
  const Comparison op = right_first ? comparison->comparison : mirrored(comparison->comparison);
  if (!is_strict(op) || op == Comparison::Equal || !right.contains(value->columns) ||
      bound->columns.intersects(right) || comparison->can_fail || !has_extremes(value)) {
    return false;
  }

  ExprFactory& exprs = builder.exprs();
  std::vector<AggregateCall> calls;
  ExprVector tests;
  const auto test = [&](const AggregateFunction& extreme) {
    calls.push_back(builder.aggregate_call(extreme, {&value, 1}));
    tests.push_back(exprs.compare(op, exprs.column(calls.back().column), bound));
  };
  if (op != Comparison::Greater && op != Comparison::GreaterOrEqual) test(builtin::kMin);
  if (op != Comparison::Less && op != Comparison::LessOrEqual) test(builtin::kMax);
  conditions.push_back(exprs.disjunction(tests));
  attached.join.conditions = builder.arena().copy(conditions);
  attached.right = builder.aggregate(attached.right, std::move(keys), calls);
  return true;
}

}  // namespace

const LogicalNode* exists_to_min_max(const Site& site, JoinBlock block) {
  bool changed = false;
  for (JoinBlock::Attached& attached : block.attached) {
    changed |= reduce_to_extremes(site.builder, attached);
  }
  return changed ? block.build(site.builder) : nullptr;
}

}  // namespace sextant
