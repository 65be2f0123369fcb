// Recursive CTEs. The first input, the seed, runs once. The second input, the recursive term, is
// compiled and run again in each round, over the rows that the previous round added.

#include <algorithm>

#include "exec/data/key_table.h"
#include "exec/operators/builder.h"
#include "exec/operators/collector.h"
#include "exec/operators/exchange.h"
#include "exec/operators/range_source.h"

namespace sextant::exec {

// All the rows that one instance of a recursive CTE has produced. The work table, which the next
// round reads, is the rows that the last round added.
class RecursiveRows {
 public:
  RecursiveRows(const Builder& builder, const Types& types, bool distinct)
      : arrived(make_chunks(builder, types)), all_(types, builder.context().memory()) {
    if (distinct) distinct_.emplace(types, builder.context().memory());
  }

  const Batch& rows() const { return distinct_ ? distinct_->keys() : all_.rows(); }
  size_t first_new() const { return first_new_; }

  // Adds the rows that this round produced, without duplicates for a UNION. They become the next
  // round's work table.
  void end_round() {
    first_new_ = rows().size;
    const RowBuffer added = arrived->take_all();
    check_row_count(first_new_ + added.size());
    if (!distinct_) {
      all_.append(added.rows());
      return;
    }
    Batch stride;
    for (size_t first = 0; first < added.size(); first += kStrideRows) {
      slice_into(added.rows().columns, first, std::min(kStrideRows, added.size() - first), stride);
      distinct_->insert(stride, Selection::all(stride.size), room_for(ids_, stride.size));
    }
  }

  std::shared_ptr<Chunks> arrived;

 private:
  RowBuffer all_;
  std::optional<KeyTable> distinct_;
  std::vector<uint32_t> ids_;
  size_t first_new_ = 0;
};

namespace {

class RecursiveSource final : public RangeSource {
 public:
  RecursiveSource(const QueryContext& context, std::shared_ptr<RecursiveRows> rows, size_t first)
      : RangeSource(context), rows_(std::move(rows)), first_(first) {}

 private:
  std::vector<uint64_t> measure_parts() override { return {rows_->rows().size - first_}; }

  Produce make_producer() override {
    return [this, batch = Batch()](size_t, uint64_t first, size_t count) mutable -> const Batch& {
      return slice_into(rows_->rows().columns, first_ + first, count, batch);
    };
  }

  std::shared_ptr<RecursiveRows> rows_;
  size_t first_;
};

void collect_input(Builder& builder, const PlanNode& node, size_t input, RecursiveRows& rows) {
  Stream stream = builder.build(*node.inputs[input]);
  Positions columns = positions_in(stream.layout, node.as<Recursion>()->rows.sources[input]);
  collect(builder, node, std::move(stream), std::move(columns), rows.arrived);
}

// Ends a round, and schedules another unless this one added no rows.
class RoundEnd final : public Step {
 public:
  RoundEnd(const Builder& builder, const PlanNode& node, std::shared_ptr<RecursiveRows> rows)
      : builder_(builder.for_round(node.as<Recursion>()->table, rows)),
        node_(node),
        rows_(std::move(rows)) {}

  size_t start() override { return 0; }
  std::unique_ptr<Task> make_task() override { return nullptr; }

  std::vector<std::unique_ptr<Step>> successors() override {
    rows_->end_round();
    const size_t total = rows_->rows().size;
    std::vector<std::unique_ptr<Step>> steps;
    if (total == rows_->first_new() || total >= node_.as<Recursion>()->enough.value_or(UINT64_MAX))
      return steps;
    collect_input(builder_, node_, 1, *rows_);
    steps = builder_.take_steps();
    steps.push_back(std::make_unique<RoundEnd>(builder_, node_, rows_));
    return steps;
  }

 private:
  Builder builder_;
  const PlanNode& node_;
  std::shared_ptr<RecursiveRows> rows_;
};

// Schedules the fragments that the recursive term reads. They run once, before the first round.
void depend_on_fragments(Builder& builder, const PlanNode& node) {
  if (const auto* motion = node.as<Motion>()) {
    builder.depend_on(builder.exchanges().of(*motion)->fragment);
    return;
  }
  if (const auto* scan = node.as<CteScan>())
    builder.depend_on(builder.exchanges().of(*scan)->fragment);
  for (const PlanNode* input : node.inputs) depend_on_fragments(builder, *input);
}

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const Recursion& op) {
  const ColumnList columns = op.rows.columns;
  const auto rows = std::make_shared<RecursiveRows>(builder, builder.types(columns), op.distinct);
  collect_input(builder, node, 0, *rows);
  depend_on_fragments(builder, *node.inputs[1]);
  builder.add_step(std::make_unique<RoundEnd>(builder, node, rows));
  return Stream::from(node, std::make_shared<RecursiveSource>(builder.context(), rows, 0),
                      Layout(columns.begin(), columns.end()));
}

Stream build_op(Builder& builder, const PlanNode& node, const WorkScan& op) {
  const std::shared_ptr<RecursiveRows>& rows = builder.work_table(op.table);
  return Stream::from(node,
                      std::make_shared<RecursiveSource>(builder.context(), rows, rows->first_new()),
                      Layout(op.columns.begin(), op.columns.end()));
}

}  // namespace sextant::exec
