// Plans the two things that can require an order: a Limit, and the query's result.

#include <algorithm>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/properties.h"
#include "optimizer/search/searcher.h"

namespace sextant {
namespace {

// Whether the plan's rows, which are those of `logical`, come in the wanted order.
bool is_ordered(PlanBuilder& builder, const PlanNode* plan, const LogicalNode* logical,
                Order wanted) {
  if (wanted.size() > plan->order.size()) return false;
  return std::ranges::equal(wanted, plan->order.first(wanted.size()), [&](SortKey a, SortKey b) {
    if (a == b) return true;
    if (a.direction != b.direction) return false;
    const Properties facts(builder, logical);
    return facts.are_equal(a.column, b.column) &&
           (a.nulls_first == b.nulls_first || !facts.non_null_among({a.column}).empty());
  });
}

ColumnSet leading_column(Order order) {
  return columns_of(order.first(std::min<size_t>(order.size(), 1)));
}

class LimitPlanner {
 public:
  LimitPlanner(Searcher& searcher, const LogicalNode* node)
      : searcher_(searcher),
        nodes_(searcher.nodes),
        node_(node),
        limit_(*node->as<Limit>()),
        reached_(rows_reached(limit_)) {}

  Alternatives plan(const Demand& demand) {
    Demand below{.columns = demand.columns | columns_of(limit_.order),
                 .ordered_by = leading_column(limit_.order)};
    if (reached_ && !limit_.order.empty() && searcher_.methods.top_k_bounds) {
      below.bound = {limit_.order[0].column, static_cast<double>(*reached_)};
    }
    const Alternatives inputs = searcher_.plan(node_->input(), below);
    Alternatives result{searcher_.estimator.limit(limit_, inputs.estimate)};
    for (const PlanNode* input : inputs.plans) {
      bool ordered = is_ordered(searcher_.builder, input, node_->input(), limit_.order);
      if (is_partitioned(input->locus.kind)) {
        input = nodes_.gather(first_of_each_segment(input, ordered, result.estimate.rows),
                              limit_.order);
        ordered = true;
      }
      PlanNode plan = take(input, limit_, ordered, result.estimate.rows);
      plan.columns = demand.columns;
      plan.width = result.estimate.width(demand.columns);
      // If every segment ran the limit on its own copy of the input, they could keep different
      // rows.
      plan.locus.kind = run_once(plan.locus.kind);
      nodes_.offer(result, nodes_.make(std::move(plan), {input}), demand);
    }
    return result;
  }

 private:
  const PlanNode* first_of_each_segment(const PlanNode* input, bool ordered, double limit_rows) {
    Limit local{.count = limit_.offset == nullptr ? limit_.count : nullptr, .order = limit_.order};
    if (reached_) {
      local.count = searcher_.builder.exprs().literal(
          Value::integer(kInt64, static_cast<int64_t>(*reached_)));
    }
    if (local.count == nullptr) return ordered ? input : nodes_.sort(input, limit_.order);
    const double kept = reached_ ? static_cast<double>(*reached_) : limit_rows;
    return nodes_.make(take(input, local, ordered, std::min(input->rows, kept * nodes_.segments())),
                       {input});
  }

  // Drafts a Limit over an ordered input, and otherwise a TopK. An OFFSET without a count cannot be
  // a TopK, so `input` is then replaced by its sort.
  PlanNode take(const PlanNode*& input, const Limit& limit, bool ordered, double rows) {
    if (!ordered && limit.count == nullptr) {
      input = nodes_.sort(input, limit.order);
      ordered = true;
    }
    const Flow in = nodes_.flow(input);
    PlanNode plan =
        ordered ? NodeFactory::like(input, Limit{limit.count, limit.offset},
                                    nodes_.costs().compute(in, 0))
                : NodeFactory::like(
                      input, TopK{limit},
                      nodes_.costs().top_k(in, reached_ ? static_cast<double>(*reached_) : rows));
    plan.order = limit.order;
    plan.rows = rows;
    return plan;
  }

  Searcher& searcher_;
  NodeFactory& nodes_;
  const LogicalNode* node_;
  const Limit& limit_;
  std::optional<uint64_t> reached_;
};

}  // namespace

Alternatives plan_limit(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  return LimitPlanner(searcher, node).plan(demand);
}

const PlanNode* plan_result(Searcher& searcher, const LogicalQuery& query) {
  NodeFactory& nodes = searcher.nodes;
  const Demand demand{.columns = result_columns(query) | columns_of(query.order),
                      .ordered_by = leading_column(query.order)};
  Alternatives finished;
  for (const PlanNode* plan : searcher.plan(query.root, demand).plans) {
    if (!is_ordered(searcher.builder, plan, query.root, query.order))
      plan = nodes.sort(plan, query.order);
    finished.plans.push_back(nodes.gather(plan, query.order));
  }
  return nodes.cheapest(finished);
}

}  // namespace sextant
