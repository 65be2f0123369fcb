#include <algorithm>

#include "exec/operators/aggregation.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

// Aggregates an input in which the rows of each group are adjacent. It holds only about a batch of
// groups at a time. No group spans two morsels, so the threads have no states to merge.
class StreamAggregator final : public Operator {
 public:
  explicit StreamAggregator(Aggregation& aggregation)
      : batch_rows_(aggregation.context.batch_rows()),
        key_selector_(aggregation.keys),
        inputs_(aggregation.calls, aggregation.input, aggregation.context.now()),
        ranker_(aggregation),
        open_(aggregation),
        emitted_(aggregation) {}

  void push(const Batch& batch) override {
    const Batch& keys = key_selector_.pick(batch);
    uint8_t* same = room_for(same_, batch.size);
    same[0] = static_cast<uint8_t>(continues_last_group(keys));
    compare_neighbours(keys.columns, batch.size, same);

    const size_t known = open_.keys.size();
    uint32_t* groups = room_for(groups_, batch.size);
    uint32_t* starts = room_for(starts_, batch.size);
    size_t started = 0;
    for (uint32_t row = 0, size = batch.size; row < size; ++row) {
      starts[started] = row;
      started += 1U - same[row];
      groups[row] = static_cast<uint32_t>(known + started - 1);
    }
    open_.keys.append(keys.columns, {starts, started});
    open_.states.resize(open_.keys.size());
    ranker_.add(open_.keys.rows(), known);
    inputs_.evaluate(batch);
    open_.states.update(inputs_, groups);
    if (open_.keys.size() * 2 > batch_rows_) emit(open_.keys.size() - 1);
  }

  void end_morsel() override { emit(open_.keys.size()); }

  const Batch* next() override { return std::exchange(ready_, nullptr); }

 private:
  struct Groups {
    explicit Groups(const Aggregation& aggregation)
        : keys(aggregation.key_types, aggregation.context.memory()),
          states(aggregation.calls, aggregation.context.memory()) {}

    RowBuffer keys;
    GroupStates states;
  };

  bool continues_last_group(const Batch& keys) const {
    const size_t count = open_.keys.size();
    for (size_t k = 0; k < keys.columns.size() && count > 0; ++k) {
      if (compare_rows(keys.columns[k], 0, open_.keys.column(k), count - 1) != 0) return false;
    }
    return count > 0;
  }

  // Emits the first `count` groups. If a group remains, it stays open for more rows.
  void emit(size_t count) {
    if (count == 0) return;
    std::swap(open_, emitted_);
    open_.keys.clear();
    open_.states.clear();
    if (count < emitted_.keys.size()) carry_over(static_cast<uint32_t>(count));
    emitted_.states.settle();
    slice_into(emitted_.keys.rows().columns, 0, count, output_);
    emitted_.states.finish(0, count, results_, output_.columns);
    ready_ = &output_;
  }

  void carry_over(uint32_t group) {
    open_.keys.append(emitted_.keys.rows().columns, {&group, 1});
    open_.states.resize(1);
    open_.states.merge(emitted_.states, {&group, 1}, Selection::all(1));
    if (!open_.states.has_deferred()) return;
    groups_.assign(group, kNoRow);
    groups_.push_back(0);
    open_.states.merge_deferred(emitted_.states, groups_);
  }

  size_t batch_rows_;
  Selector key_selector_;
  CallInputs inputs_;
  GroupRanker ranker_;
  Groups open_;
  Groups emitted_;
  std::vector<uint8_t> same_;
  std::vector<uint32_t> groups_;
  std::vector<uint32_t> starts_;
  std::vector<VectorBuffer> results_;
  Batch output_;
  const Batch* ready_ = nullptr;
};

}  // namespace

Stream stream_aggregate(const PlanNode& node, const std::shared_ptr<Aggregation>& aggregation,
                        Stream input) {
  for (Pipeline& pipeline : input.pipelines) {
    if (!pipeline.source->cut_between_groups()) pipeline.morsels = Morsels::AsOne;
  }
  input.add(
      {node.id, true, [aggregation] { return std::make_unique<StreamAggregator>(*aggregation); }});
  input.layout = aggregation->output_layout();
  return input;
}

}  // namespace sextant::exec
