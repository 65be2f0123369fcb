// Turns f(DISTINCT x) into a grouping on x below a plain f(x), so that both run in parallel and in
// two phases. The calls without DISTINCT are computed for each value of x in the lower grouping,
// and combined in the upper one.
//
//   Before: SELECT count(DISTINCT x), sum(y) FROM t
//   After:  SELECT count(x), sum(s) FROM (SELECT x, sum(y) AS s FROM t GROUP BY x)

#include <algorithm>
#include <vector>

#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

// The argument that all the DISTINCT calls share, if the other calls can be combined.
const Expr* sole_distinct_argument(const Aggregate& aggregate) {
  // With grouping sets, a coarser set would count a value once for each finer group that has it.
  if (!aggregate.grouping_sets.empty()) return nullptr;
  const Expr* argument = nullptr;
  for (const AggregateCall& call : aggregate.calls) {
    if (!call.order.empty()) return nullptr;
    if (!call.distinct) {
      if (call.function->combiner == nullptr) return nullptr;
    } else if (call.args.size() == 1 && call.filter == nullptr &&
               (argument == nullptr || argument == call.args[0])) {
      argument = call.args[0];
    } else {
      return nullptr;
    }
  }
  return argument;
}

}  // namespace

void split_distinct_aggregates(PlanContext& context, LogicalQuery& query) {
  PlanBuilder& builder = context.builder;
  map_nodes(builder, query, [&](const LogicalNode* node) {
    const auto* aggregate = node->as<Aggregate>();
    const Expr* argument = aggregate != nullptr ? sole_distinct_argument(*aggregate) : nullptr;
    if (argument == nullptr) return node;
    const LogicalNode* input = node->input();
    if (!argument->is_column()) {
      const Assignment computed = builder.assign(argument);
      input = builder.extend(input, {&computed, 1});
      argument = builder.exprs().column(computed.column);
    }

    std::vector<AggregateCall> lower;
    std::vector<AggregateCall> upper;
    for (const AggregateCall& call : aggregate->calls) {
      if (call.distinct) {
        upper.push_back({call.column, call.function, builder.arena().list({argument})});
      } else {
        const auto [partial, combined] = split_in_two(builder, call);
        lower.push_back(partial);
        upper.push_back(combined);
      }
    }
    return builder.aggregate(builder.aggregate(input, aggregate->keys | argument->columns, lower),
                             aggregate->keys, upper);
  });
}

}  // namespace sextant
