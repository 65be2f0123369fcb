#include "optimizer/variants/early_grouping.h"

#include "optimizer/functions/registry.h"
#include "optimizer/ir/nullability.h"
#include "optimizer/rewrite/inlining.h"

namespace sextant {
namespace {

// An early call sees rows that the later joins drop, so it must not be able to fail on them.
bool can_be_computed_early(const AggregateCall& call) {
  bool can_fail = false;
  for_each_expr(call, [&](const Expr* expr) { can_fail |= expr->can_fail; });
  return call.function->combiner != nullptr && !call.distinct && !can_fail;
}

}  // namespace

std::optional<EarlyGrouping> EarlyGrouping::of(PlanBuilder& builder, const LogicalNode* node) {
  if (node->has_volatile) return {};
  const Aggregate& aggregate = *node->as<Aggregate>();
  const auto* project = node->input()->as<Project>();
  std::optional<JoinBlock> block =
      JoinBlock::of(project != nullptr ? node->input()->input() : node->input());
  if (!block || block->relations.size() + block->attached.size() < 2) return {};

  EarlyGrouping result(builder, aggregate);
  result.block = std::move(*block);
  LogicalOp inlined = aggregate;
  if (project != nullptr) {
    const Substitution definitions(builder.exprs(), project->computed);
    bool fits = true;
    for_each_expr(inlined, [&](const Expr* expr) { fits = fits && can_inline(expr, definitions); });
    if (!fits) return {};
    inlined = map_exprs(builder.arena(), inlined, definitions).value_or(inlined);
    std::ranges::copy_if(
        project->computed, std::back_inserter(result.computed_keys_),
        [&](const Assignment& each) { return aggregate.keys.contains(each.column); });
  }
  for (const AggregateCall& call : std::get<Aggregate>(inlined).calls) {
    if (!call.order.empty() || (!ignores_repeats(call) && !can_be_computed_early(call))) return {};
    if (!ignores_repeats(call)) result.summed_ |= columns_read(call);
    result.calls_.push_back(call);
  }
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
