#include <algorithm>
#include <cmath>
#include <vector>

#include "optimizer/ir/operator_tools.h"
#include "optimizer/ir/properties.h"
#include "optimizer/search/grouping.h"
#include "optimizer/search/searcher.h"

namespace sextant {
namespace {

bool can_run_in_two_phases(const Aggregate& aggregate) {
  return std::ranges::all_of(aggregate.calls, [](const AggregateCall& call) {
    return call.function->combiner != nullptr && !call.distinct && call.order.empty();
  });
}

class AggregatePlanner {
 public:
  AggregatePlanner(Searcher& searcher, const LogicalNode* node, const Demand& demand)
      : searcher_(searcher),
        nodes_(searcher.nodes),
        node_(node),
        aggregate_(*node->as<Aggregate>()),
        demand_(demand),
        shared_keys_(keys_in_every_set(aggregate_)),
        properties_(searcher.builder, node->input()),
        same_in_a_group_(shared_keys_.empty() ? ColumnSet{}
                                              : properties_.determined_by(shared_keys_)) {}

  Alternatives plan() {
    Demand below{columns_read(node_->op), same_in_a_group_,
                 can_stream() ? same_in_a_group_ : ColumnSet{}};
    if (demand_.bound && demand_.bound->group_keys.empty() && aggregate_.grouping_sets.empty() &&
        aggregate_.keys.contains(demand_.bound->column)) {
      below.bound = {demand_.bound->column, demand_.bound->k, aggregate_.keys};
    }
    const Alternatives inputs = searcher_.plan(node_->input(), below);
    result_.estimate = searcher_.estimator.aggregate(aggregate_, inputs.estimate);
    key_work_ = CostModel::key_work(searcher_.builder.exprs(), aggregate_.keys,
                                    inputs.estimate.width(aggregate_.keys));

    const PlanNode* cheapest = nodes_.cheapest(inputs);
    for (const PlanNode* input : inputs.plans) {
      if (keeps_together(input->locus, same_in_a_group_)) {
        offer(finish(input, aggregate_, AggregatePhase::Single));
        continue;
      }
      if (input == cheapest) {
        offer(finish(bring_together(searcher_, input, shared_keys_, inputs.estimate, demand_),
                     aggregate_, AggregatePhase::Single));
      }
      if (searcher_.methods.two_phase_aggregate && can_run_in_two_phases(aggregate_)) {
        plan_two_phases(input);
      }
    }
    return std::move(result_);
  }

 private:
  bool can_stream() const {
    return searcher_.methods.stream_aggregate && aggregate_.grouping_sets.empty() &&
           !shared_keys_.empty();
  }

  void offer(const PlanNode* plan) { nodes_.offer(result_, plan, demand_); }

  void plan_two_phases(const PlanNode* input) {
    if (!phases_) split();
    const auto& [partial, final] = *phases_;
    // A segment emits a partial row for each group that it sees. With g equally likely groups, n
    // rows fall into about g (1 - e^(-n / g)) different ones.
    const double groups = std::max(result_.estimate.rows, 1.0);
    const double sets = static_cast<double>(std::max<size_t>(partial.grouping_sets.size(), 1));
    const double per_segment =
        groups * -std::expm1(-sets * input->rows / nodes_.segments() / groups);
    const double rows = nodes_.segments() * std::max(per_segment, partial.keys.empty() ? 1.0 : 0.0);

    const PlanNode* parts = group(input, partial, AggregatePhase::Partial, columns_read(final),
                                  rows, result_.estimate.width(node_->columns));
    offer(finish(nodes_.gather(parts), final, AggregatePhase::Final));
    if (final.keys.empty()) return;
    offer(finish(bring_together(searcher_, parts, final.keys, result_.estimate, demand_), final,
                 AggregatePhase::Final));
  }

  void split() {
    std::vector<AggregateCall> partial_calls;
    std::vector<AggregateCall> final_calls;
    ColumnSet keys = node_->columns;
    for (const AggregateCall& call : aggregate_.calls) {
      const auto [partial, combined] = split_in_two(searcher_.builder, call);
      partial_calls.push_back(partial);
      final_calls.push_back(combined);
      keys.erase(call.column);
    }
    Arena& arena = searcher_.builder.arena();
    phases_ = {aggregate_, Aggregate{std::move(keys), arena.copy(final_calls)}};
    phases_->first.calls = arena.copy(partial_calls);
  }

  const PlanNode* finish(const PlanNode* input, const Aggregate& aggregate, AggregatePhase phase) {
    // A top-k bound may leave the input with fewer rows than there are groups.
    const bool shrinks = !aggregate_.keys.empty() && aggregate_.grouping_sets.empty();
    const double rows =
        shrinks ? std::min(result_.estimate.rows, input->rows) : result_.estimate.rows;
    return group(input, aggregate, phase, demand_.columns, rows,
                 result_.estimate.width(demand_.columns));
  }

  const PlanNode* group(const PlanNode* input, const Aggregate& aggregate, AggregatePhase phase,
                        ColumnSet columns, double rows, double width) {
    Order order = can_stream() ? grouping_prefix(input->order) : Order{};
    if (order.empty() && can_stream() && !searcher_.methods.hash_aggregate) {
      order = searcher_.builder.arena().copy(
          aggregate.keys | std::views::transform([](ColumnId key) { return SortKey{key}; }));
      input = nodes_.sort(input, order);
    }
    Flow in = nodes_.flow(input);
    in.rows *= static_cast<double>(std::max<size_t>(aggregate.grouping_sets.size(), 1));
    const Flow groups{rows, width, in.parallelism};
    const double work = CostModel::work(aggregate.calls);
    const bool streams = !order.empty();
    const Cost cost = streams ? nodes_.costs().stream_aggregate(in, groups, work)
                              : nodes_.costs().hash_aggregate(in, groups, key_work_, work);
    const PhysicalAggregate op{streams ? AggregateMethod::Stream : AggregateMethod::Hash, phase,
                               aggregate};
    Locus locus = input->locus;
    if (is_everywhere(locus.kind) && copies_may_differ()) locus.kind = run_once(locus.kind);
    return nodes_.make({op, {}, std::move(columns), locus, order, rows, width, cost}, {input});
  }

  // The shortest prefix of the order that makes each group's rows adjacent, or an empty order if
  // none does.
  Order grouping_prefix(Order order) const {
    ColumnSet sorted;
    for (size_t i = 0; i < order.size() && same_in_a_group_.contains(order[i].column); ++i) {
      sorted.insert(order[i].column);
      if (properties_.determines(sorted, aggregate_.keys)) return order.first(i + 1);
    }
    return {};
  }

  bool copies_may_differ() const {
    return node_->has_volatile ||
           std::ranges::any_of(aggregate_.calls, [&](const AggregateCall& call) {
             return depends_on_row_order(searcher_.builder.exprs(), call);
           });
  }

  Searcher& searcher_;
  NodeFactory& nodes_;
  const LogicalNode* node_;
  const Aggregate& aggregate_;
  const Demand& demand_;
  ColumnSet shared_keys_;
  Properties properties_;  // what is proved about the input
  ColumnSet same_in_a_group_;
  double key_work_ = 0;
  std::optional<std::pair<Aggregate, Aggregate>> phases_;
  Alternatives result_;
};

}  // namespace

Alternatives plan_aggregate(Searcher& searcher, const LogicalNode* node, const Demand& demand) {
  return AggregatePlanner(searcher, node, demand).plan();
}

}  // namespace sextant
