#include "optimizer/variants/early_grouping.h"

#include "optimizer/functions/registry.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/variants/grouped_joins.h"

namespace sextant {
namespace {

bool can_be_computed_early(const AggregateCall& call) {
  return call.function->combiner != nullptr && !call.distinct && !can_fail_early(call);
}

}  // namespace

std::optional<EarlyGrouping> EarlyGrouping::of(PlanBuilder& builder, const LogicalNode* node) {
  std::optional<GroupedJoins> grouped = GroupedJoins::of(builder, node);
  if (!grouped) return {};
  EarlyGrouping result(builder, *node->as<Aggregate>());
  for (const AggregateCall& call : grouped->calls) {
    if (ignores_repeats(call)) continue;
    if (!can_be_computed_early(call)) return {};
    result.summed_ |= columns_read(call);
  }
  result.block = std::move(grouped->block);
  result.calls_ = std::move(grouped->calls);
  result.computed_keys_ = std::move(grouped->computed_keys);
  return result;
}

bool EarlyGrouping::goes_early(const AggregateCall& call, const ColumnSet& part) {
  if (!ignores_repeats(call)) return true;
  return can_be_computed_early(call) && part.contains(columns_read(call));
}

ColumnSet EarlyGrouping::keys_for(const ColumnSet& part, const JoinBlock& rest) const {
  ColumnSet read = rest.columns_read() | aggregate_->keys;
  for (const Assignment& key : computed_keys_) read |= key.expr->columns;
  for (const AggregateCall& call : calls_) {
    if (!goes_early(call, part)) read |= columns_read(call);
  }
  read &= part;
  const bool can_group = std::ranges::all_of(
      read, [&](ColumnId key) { return are_equals_alike(builder_->exprs().column(key)); });
  return can_group && part.contains(summed_) ? read : ColumnSet{};
}

bool EarlyGrouping::allows_padding(const ColumnSet& part) const {
  return std::ranges::all_of(calls_, [&](const AggregateCall& call) {
    if (!goes_early(call, part)) return true;
    return call.args.empty() ? call.filter == nullptr : is_null_with(call.args[0], part);
  });
}

const LogicalNode* EarlyGrouping::group_early(const LogicalNode* part, ColumnSet keys,
                                              bool is_padded) {
  ExprFactory& exprs = builder_->exprs();
  std::vector<AggregateCall> early;
  for (AggregateCall& call : calls_) {
    if (!goes_early(call, part->columns)) continue;
    auto [partial, combined] = split_in_two(*builder_, call);
    if (is_padded && call.function->zero_over_no_rows) {
      const Expr* of_padding = exprs.literal(Value::integer(kInt64, call.args.empty() ? 1 : 0));
      combined.args =
          builder_->arena().list({exprs.coalesce(std::array{combined.args[0], of_padding})});
    }
    early.push_back(partial);
    call = combined;
  }
  return builder_->aggregate(part, std::move(keys), early);
}

ColumnSet EarlyGrouping::read_above() const {
  ColumnSet read = aggregate_->keys;
  for (const Assignment& key : computed_keys_) read |= key.expr->columns;
  for (const AggregateCall& call : calls_) read |= columns_read(call);
  return read;
}

const LogicalNode* EarlyGrouping::combine(const LogicalNode* joined) const {
  Aggregate whole = *aggregate_;
  whole.calls = builder_->arena().copy(calls_);
  return builder_->make(std::move(whole), {builder_->extend(joined, computed_keys_)});
}

}  // namespace sextant
