#include "exec/operators/aggregation.h"

#include "optimizer/types/vector_ops.h"

namespace sextant::exec {

Aggregation::Aggregation(const Builder& builder, const PhysicalAggregate& op, Layout input_layout)
    : context(builder.context()),
      plan(op.aggregate),
      input(std::move(input_layout)),
      keys(positions_in(input, layout_of(plan.keys))),
      key_types(builder.types(layout_of(plan.keys))),
      calls(context, plan.calls) {
  if (!op.bound || !plan.grouping_sets.empty()) return;
  best.emplace(op.bound->rows, &builder.context().bound(op.bound->bound));
  bound_key = op.bound->key;
  bound_column = position_in(layout_of(plan.keys), bound_key.column);
}

Layout Aggregation::output_layout() const {
  Layout layout = layout_of(plan.keys);
  if (!plan.grouping_sets.empty()) {
    layout.assign(plan.key_outputs.begin(), plan.key_outputs.end());
    layout.push_back(plan.set_index);
  }
  for (const AggregateCall& call : plan.calls) layout.push_back(call.column);
  return layout;
}

void GroupRanker::add(const Batch& keys, size_t first) {
  const size_t count = keys.size - first;
  if (!aggregation_.best || count == 0) return;
  int64_t* ranks = room_for(ranks_, count);
  sort_ranks(keys.columns[aggregation_.bound_column].slice(first, count), aggregation_.bound_key,
             ranks);
  rows_.clear();
  const int64_t bound = aggregation_.best->bound();
  for (size_t i = 0; i < count; ++i) {
    if (ranks[i] < bound) rows_.push_back(static_cast<uint32_t>(first + i));
  }
  if (rows_.empty()) return;
  // Two threads may create the same group. Identifying it by its hash makes it count only once.
  uint64_t* hashes = room_for(hashes_, rows_.size());
  hash_columns(selector_.select(keys.columns, Selection(rows_)).columns, rows_.size(), hashes);
  for (const uint32_t row : rows_) entries_.emplace_back(ranks[row - first], *hashes++);
  aggregation_.best->offer(entries_);
}

Stream build_op(Builder& builder, const PlanNode& node, const PhysicalAggregate& op) {
  const bool streams = op.method == AggregateMethod::Stream && !op.aggregate.keys.empty();
  Stream input = builder.build(*node.input(), /*order_matters=*/streams);
  const auto aggregation = std::make_shared<Aggregation>(builder, op, input.layout);
  if (streams) return stream_aggregate(node, aggregation, std::move(input));
  return hash_aggregate(builder, node, aggregation, std::move(input));
}

}  // namespace sextant::exec
