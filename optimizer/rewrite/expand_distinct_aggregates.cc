// Lets DISTINCT calls with different arguments or filters run on every segment, where no grouping
// key spreads the rows. A lower aggregation has a grouping set for each argument, and one for the
// plain calls; each upper call then takes the rows of its own set. A filter becomes a NULL
// argument, which an aggregate ignores.

#include <algorithm>

#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

constexpr size_t kMaxExpandedCalls = 64;

bool needs_expansion(const Aggregate& aggregate) {
  const auto can_split = [](const AggregateCall& call) {
    return call.order.empty() &&
           (call.distinct ? call.args.size() == 1 : call.function->combiner != nullptr);
  };
  return keys_in_every_set(aggregate).empty() && aggregate.calls.size() <= kMaxExpandedCalls &&
         std::ranges::any_of(aggregate.calls, &AggregateCall::distinct) &&
         std::ranges::all_of(aggregate.calls, can_split);
}

const LogicalNode* expand(PlanBuilder& builder, const LogicalNode* node) {
  ExprFactory& exprs = builder.exprs();
  Arena& arena = builder.arena();
  Aggregate upper = *node->as<Aggregate>();
  Aggregate lower{.keys = upper.keys,
                  .set_index = exprs.add_column({.name = "set", .type = kInt32})};
  std::vector<ColumnSet> sets;
  const auto in_set = [&](const ColumnSet& more_keys) {
    const ColumnSet set = upper.keys | more_keys;
    const auto position = std::ranges::find(sets, set) - sets.begin();
    if (std::cmp_equal(position, sets.size())) sets.push_back(set);
    lower.keys |= more_keys;
    return exprs.compare(Comparison::Equal, exprs.column(lower.set_index),
                         exprs.literal(Value::integer(kInt32, position)));
  };

  std::vector<Assignment> arguments;
  std::vector<AggregateCall> partial_calls;
  std::vector<AggregateCall> final_calls;
  for (const AggregateCall& call : upper.calls) {
    if (!call.distinct) {
      const auto [partial, combined] = split_in_two(builder, call);
      partial_calls.push_back(partial);
      final_calls.emplace_back(combined).filter = in_set({});
      continue;
    }
    const Expr* value = call.args[0];
    if (call.filter != nullptr)
      value = exprs.case_when(std::array{call.filter, value, exprs.null(value->type)});
    if (!value->is_column())
      value = exprs.column(arguments.emplace_back(builder.assign(value)).column);
    final_calls.push_back(
        {call.column, call.function, arena.list({value}), false, in_set(value->columns)});
  }

  Substitution output_of(exprs);
  std::vector<ColumnId> outputs;
  for (const ColumnId key : lower.keys) output_of.add(key, outputs.emplace_back(builder.twin(key)));
  lower.calls = arena.copy(partial_calls);
  lower.grouping_sets = arena.copy(sets);
  lower.key_outputs = arena.copy(outputs);
  upper.calls = arena.copy(final_calls);
  const LogicalNode* values =
      builder.make(std::move(lower), {builder.extend(node->input(), arguments)});
  return rename_columns(builder, builder.make(std::move(upper), {values}), {&values, 1}, output_of);
}

}  // namespace

void expand_distinct_aggregates(PlanContext& context, LogicalQuery& query) {
  if (context.segments() == 1) return;
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    const auto* aggregate = node->as<Aggregate>();
    return aggregate != nullptr && needs_expansion(*aggregate) ? expand(context.builder, node)
                                                               : node;
  });
}

}  // namespace sextant
