// An aggregate OVER () has one value for all rows. So the rows can stay on their segments, in a
// spool, while a two-phase aggregation computes that value and a join hands it to each of them.
//
//   Before: SELECT x, sum(x) OVER () FROM t
//   After:  WITH s AS (SELECT x FROM t) SELECT x, total FROM s, (SELECT sum(x) AS total FROM s)

#include "optimizer/ir/plan_copy.h"
#include "optimizer/rewrite/rules.h"
#include "optimizer/rewrite/traversal.h"

namespace sextant {
namespace {

bool aggregates_every_row(const WindowCall& call) {
  const Frame& frame = call.frame;
  return call.aggregate != nullptr && !frame.excludes &&
         (call.aggregate->combiner != nullptr ||
          call.aggregate->trait == AggregateTrait::Average) &&
         frame.start.edge == FrameEdge::UnboundedPreceding &&
         (frame.end.edge == FrameEdge::UnboundedFollowing ||
          (frame.end.edge == FrameEdge::CurrentRow && frame.unit != FrameUnit::Rows));
}

}  // namespace

void aggregate_whole_windows(PlanContext& context, LogicalQuery& query) {
  if (context.segments() == 1) return;
  PlanBuilder& builder = context.builder;
  map_nodes(builder, query, [&](const LogicalNode* node) {
    const auto* window = node->as<Window>();
    if (window == nullptr || !window->partition.empty() || !window->order.empty() ||
        !node->outer_columns.empty() || !std::ranges::all_of(window->calls, aggregates_every_row)) {
      return node;
    }
    const LogicalNode* rows = share_subtree(builder, query, node->input(), "window");
    Substitution again(builder.exprs());
    const LogicalNode* same_rows = copy_subtree(builder, rows, again);
    std::vector<AggregateCall> calls;
    for (const WindowCall& call : window->calls) {
      calls.push_back({call.column, call.aggregate, call.args, false, call.filter});
    }
    return builder.join(JoinKind::Inner, rows,
                        map_exprs(builder, builder.aggregate(same_rows, {}, calls), again));
  });
}

}  // namespace sextant
