// Lets DISTINCT aggregates with different arguments or filters run on all segments, when there is
// no grouping key by which to distribute the rows. A lower aggregation removes the duplicates. For
// each of the original's sets of keys, it has one grouping set for the plain calls and one more for
// each DISTINCT argument. Each call of the upper aggregation then reads only the rows of its own
// set. A call's FILTER becomes a CASE that makes the argument NULL, which an aggregate ignores.
//
//   Before: SELECT count(DISTINCT a), count(DISTINCT b) FROM t
//   After:  SELECT count(a) FILTER (WHERE g = 1), count(b) FILTER (WHERE g = 2)
//           FROM (SELECT a, b, grouping(a, b) AS g FROM t GROUP BY GROUPING SETS (a, b))

#include <algorithm>

#include "optimizer/functions/registry.h"
#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

constexpr size_t kMaxExpandedSets = 256;

bool needs_expansion(const Aggregate& aggregate) {
  const auto can_split = [](const AggregateCall& call) {
    return call.order.empty() && !any_volatile(call.args) &&
           (call.filter == nullptr || !call.filter->is_volatile()) &&
           (call.distinct ? call.args.size() == 1 : call.function->combiner != nullptr);
  };
  return keys_in_every_set(aggregate).empty() &&
         aggregate.calls.size() * std::max<size_t>(aggregate.grouping_sets.size(), 1) <=
             kMaxExpandedSets &&
         std::ranges::any_of(aggregate.calls, &AggregateCall::distinct) &&
         std::ranges::all_of(aggregate.calls, can_split);
}

const Expr* distinct_value(ExprFactory& exprs, const AggregateCall& call) {
  const Expr* value = call.args[0];
  if (call.filter == nullptr) return value;
  return exprs.case_when(std::array{call.filter, value, exprs.null(value->type)});
}

const LogicalNode* expand(PlanBuilder& builder, const LogicalNode* node) {
  ExprFactory& exprs = builder.exprs();
  Arena& arena = builder.arena();
  const auto& original = *node->as<Aggregate>();
  const bool has_sets = !original.grouping_sets.empty();
  const auto key_sets = has_sets ? original.grouping_sets : std::span(&original.keys, 1);
  const auto number = [&](size_t value) {
    return exprs.literal(Value::integer(kInt32, static_cast<int64_t>(value)));
  };

  // Each DISTINCT argument gets a new column, even if it is a grouping key. The key's own column is
  // NULL in the grouping sets that lack it.
  std::vector<Assignment> arguments;
  for (const AggregateCall& call : original.calls) {
    const Expr* value = call.distinct ? distinct_value(exprs, call) : nullptr;
    if (value != nullptr && !std::ranges::contains(arguments, value, &Assignment::expr)) {
      arguments.push_back(builder.assign(value));
    }
  }
  // The set for the plain calls is added even if there are none. If it has no keys, it provides the
  // row that the aggregation must give for an empty input.
  std::vector<ColumnSet> sets;
  for (const ColumnSet& keys : key_sets) {
    sets.push_back(keys);
    for (const Assignment& argument : arguments) sets.push_back(keys | ColumnSet{argument.column});
  }
  Aggregate lower{.keys = original.keys,
                  .grouping_sets = arena.copy(sets),
                  .set_index = exprs.add_column({.name = "set", .type = kInt32})};
  std::vector<ColumnId> outputs(original.key_outputs.begin(), original.key_outputs.end());
  ColumnSet upper_keys(outputs);
  for (const Assignment& argument : arguments) {
    lower.keys.insert(argument.column);
    outputs.push_back(builder.twin(argument.column));
  }

  const size_t variants = arguments.size() + 1;
  const auto in_variant = [&](size_t variant) {
    ExprVector list{exprs.column(lower.set_index)};
    for (size_t set = variant; set < sets.size(); set += variants) list.push_back(number(set));
    return exprs.in_list(list);
  };
  std::vector<AggregateCall> partial_calls;
  std::vector<AggregateCall> final_calls;
  for (const AggregateCall& call : original.calls) {
    if (!call.distinct) {
      const auto [partial, combined] = split_in_two(builder, call);
      partial_calls.push_back(partial);
      final_calls.emplace_back(combined).filter = in_variant(0);
      continue;
    }
    const size_t index =
        std::ranges::find(arguments, distinct_value(exprs, call), &Assignment::expr) -
        arguments.begin();
    const ExprList value = arena.list({exprs.column(outputs[original.key_outputs.size() + index])});
    final_calls.push_back({call.column, call.function, value, false, in_variant(index + 1)});
  }
  lower.calls = arena.copy(partial_calls);
  lower.key_outputs = arena.copy(outputs);
  const Expr* lower_set = exprs.column(lower.set_index);
  const LogicalNode* values =
      builder.make(std::move(lower), {builder.extend(node->input(), arguments)});
  if (has_sets) {
    const Assignment set{original.set_index,
                         exprs.call(builtin::kDivide, {lower_set, number(variants)})};
    values = builder.extend(values, {&set, 1});
    upper_keys.insert(set.column);
  }
  return builder.aggregate(values, std::move(upper_keys), final_calls);
}

}  // namespace

void expand_distinct_aggregates(PlanContext& context, LogicalQuery& query) {
  // The engine of a native query distributes such calls by itself.
  if (context.segments() == 1 || context.builder.exprs().is_native()) return;
  map_nodes(context.builder, query, [&](const LogicalNode* node) {
    const auto* aggregate = node->as<Aggregate>();
    return aggregate != nullptr && needs_expansion(*aggregate) ? expand(context.builder, node)
                                                               : node;
  });
}

}  // namespace sextant
