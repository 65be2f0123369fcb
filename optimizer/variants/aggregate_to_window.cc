// Replaces a grouping that is joined back to its own input by a window. A join on the grouping keys
// gives each row the aggregates of its own group, and a window does the same with one copy of the
// rows. The query's other conditions on those rows are applied above the window, so that the window
// sees whole groups.
//
//   Before: FROM t JOIN (SELECT k, max(x) AS m FROM t GROUP BY k) g ON g.k = t.k WHERE t.x = m
//   After:  FROM (SELECT *, max(x) OVER (PARTITION BY k) AS m FROM t WHERE k IS NOT NULL)
//           WHERE x = m

#include "optimizer/functions/registry.h"
#include "optimizer/rewrite/fusion.h"
#include "optimizer/variants/variants.h"

namespace sextant {
namespace {

bool can_be_window(const Aggregate& aggregate) {
  return aggregate.grouping_sets.empty() && !aggregate.calls.empty() &&
         std::ranges::all_of(aggregate.calls, [](const AggregateCall& call) {
           return !call.distinct && call.order.empty() &&
                  (call.function->combiner != nullptr ||
                   call.function->trait != AggregateTrait::None) &&
                  call.function != &builtin::kAnyValue;
         });
}

const LogicalNode* as_window(PlanBuilder& builder, const LogicalNode* rows,
                             const Aggregate& aggregate, const Substitution& renamed) {
  std::vector<WindowCall> calls;
  for (const AggregateCall& call : aggregate.calls) {
    const auto args = call.args | std::views::transform([&](const Expr* e) { return renamed(e); });
    calls.push_back({.column = call.column,
                     .aggregate = call.function,
                     .args = builder.arena().copy(args),
                     .filter = call.filter != nullptr ? renamed(call.filter) : nullptr});
  }
  return builder.make(Window{renamed(aggregate.keys), {}, builder.arena().copy(calls)}, {rows});
}

const LogicalNode* without_grouping(const Site& site, JoinBlock block, size_t position) {
  PlanBuilder& builder = site.builder;
  const LogicalNode* relation = block.relations[position].node;
  const LogicalNode* grouping = under_row_operators(relation);
  const Aggregate& aggregate = *grouping->as<Aggregate>();
  std::optional<JoinBlock> grouped = JoinBlock::of(grouping->input());
  if (!grouped || !grouped->attached.empty()) return nullptr;
  block.relations.erase(block.relations.begin() + static_cast<std::ptrdiff_t>(position));

  Fusion fusion(builder);
  const std::optional<ColumnSet> matched = fusion.fuse_relations(block, *grouped);
  if (!matched) return nullptr;
  const Substitution& renamed = fusion.renamed();
  grouped->substitute(builder, renamed);
  const auto is_implied = [&](const Expr* each) { return block.implies(builder.exprs(), each); };
  const auto is_joined = [&](ColumnId key) {
    return are_equals_alike(builder.exprs().column(key)) &&
           block.equals_of(key).contains(renamed(key));
  };
  if (!std::ranges::all_of(grouped->conjuncts, is_implied) ||
      !std::ranges::all_of(aggregate.keys, is_joined)) {
    return nullptr;
  }

  block.substitute(builder, renamed);
  JoinBlock rows = block.split_off(*matched);
  if (rows.relations.size() != grouped->relations.size()) return nullptr;
  // A conjunct on the partition keys alone drops whole groups, so it may go below the window. If it
  // can fail, it stays above, with the conjuncts that may protect it.
  const ColumnSet partition = renamed(aggregate.keys);
  ExprVector below = grouped->conjuncts;
  ExprVector above;
  for (const Expr* conjunct : rows.conjuncts) {
    if (grouped->implies(builder.exprs(), conjunct)) continue;
    const bool goes_below = partition.contains(conjunct->columns) && !conjunct->can_fail;
    (goes_below ? below : above).push_back(conjunct);
  }
  rows.conjuncts = std::move(below);
  // These conjuncts go first: they used to run before the joins, and may keep a later conjunct that
  // reads the aggregates from failing.
  block.conjuncts.insert(block.conjuncts.begin(), above.begin(), above.end());

  const LogicalNode* window = as_window(builder, rows.build(builder), aggregate, renamed);
  block.relations.push_back({row_operators_over(
      builder, relation, with_aliases(builder, window, renamed, aggregate.keys))});
  // A window is expensive, and often pays only if its input is first reduced to the groups that the
  // joins will keep.
  const LogicalNode* reduced =
      site.context.rule_enabled(kSemiJoinReduction) ? semi_join_reduction(site, block) : nullptr;
  return reduced != nullptr ? reduced : block.build(builder);
}

}  // namespace

const LogicalNode* aggregate_to_window(const Site& site, JoinBlock block) {
  if (!site.context.profile.window) return nullptr;
  for (size_t i = 0; i < block.relations.size(); ++i) {
    const auto* aggregate = under_row_operators(block.relations[i].node)->as<Aggregate>();
    if (aggregate == nullptr || !can_be_window(*aggregate)) continue;
    if (const LogicalNode* result = without_grouping(site, block, i)) return result;
  }
  return nullptr;
}

}  // namespace sextant
