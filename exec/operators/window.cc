#include <algorithm>

#include "exec/data/budget_meter.h"
#include "exec/operators/parts.h"
#include "exec/operators/sort.h"
#include "exec/operators/window_calls.h"

namespace sextant::exec {
namespace {

std::vector<SortKey> window_order(const Window& op) {
  std::vector<SortKey> order;
  for (const ColumnId column : op.partition) order.push_back({column});
  order.insert(order.end(), op.order.begin(), op.order.end());
  return order;
}

ColumnSet window_inputs(const Window& op) {
  ColumnSet columns = op.partition | columns_of(op.order);
  for (const WindowCall& call : op.calls) {
    columns |= columns_of(call.args);
    for (const Expr* expr : {call.filter, call.frame.start.offset, call.frame.end.offset}) {
      if (expr != nullptr) columns |= expr->columns;
    }
  }
  return columns;
}

// Computes window functions. Each morsel holds one or more whole window partitions, so one thread
// can sort it and evaluate the calls on its own.
class WindowSource final : public SortingSource {
 public:
  WindowSource(const QueryContext& context, std::shared_ptr<Chunks> input, Layout layout,
               const Window& op)
      : SortingSource(context, std::move(input), std::move(layout), window_order(op)), op_(op) {}

  std::unique_ptr<Reader> make_reader() override {
    return std::make_unique<PartitionReader>(*this);
  }

 private:
  class PartitionReader final : public Reader {
   public:
    explicit PartitionReader(WindowSource& source)
        : source_(source), reservation_(source.context().memory()) {}

    void open(size_t part) override {
      const std::span<const uint32_t> sorted = source_.sort_part(part);
      constexpr size_t kWorkingBytesPerRow = 32;  // for partition and peer bounds, and frames
      reservation_.resize(sorted.size() * kWorkingBytesPerRow);
      buffers_.clear();
      rows_ = {.size = sorted.size()};
      next_ = 0;
      if (sorted.empty()) return;
      for (const Vector& column : source_.rows().rows().columns) {
        VectorBuffer reordered(column.type());
        reordered.take(column, Selection(sorted));
        add_column(std::move(reordered));
      }
      compute_calls();
    }

    const Batch* next() override {
      if (next_ == rows_.size) return nullptr;
      const size_t count = std::min(rows_.size - next_, source_.context().batch_rows());
      next_ += count;
      return &slice_into(rows_.columns, next_ - count, count, output_);
    }

   private:
    void add_column(VectorBuffer buffer) {
      reservation_.add(buffer.memory_bytes());
      rows_.columns.push_back(buffers_.emplace_back(std::move(buffer)).vector());
    }

    void compute_calls() {
      // These values span whole partitions, so they get a meter of their own. The query's meter
      // would take their size as a sign that it should retry with smaller batches.
      WorkMeter& outer = *meter_in_force();
      BudgetMeter meter(source_.context().memory(), [&outer] { outer.check(0); });
      const MeterScope metered(meter);
      const Window& op = source_.op_;
      const Batch sorted = rows_;
      std::vector<Vector> keys;
      for (const SortKey& key : window_order(op)) {
        keys.push_back(sorted.columns[position_in(source_.layout(), key.column)]);
      }
      const WindowRows input{source_.context(),
                             op,
                             source_.layout(),
                             sorted,
                             Runs(Columns(keys).first(op.partition.size()), sorted.size),
                             Runs(keys, sorted.size)};
      for (const WindowCall& call : op.calls) {
        source_.context().check_stopped();
        add_column(compute_window_call(input, call));
      }
    }

    WindowSource& source_;
    Reservation reservation_;
    std::vector<VectorBuffer> buffers_;
    Batch rows_;
    size_t next_ = 0;
    Batch output_;
  };

  bool may_split() const override { return !op_.partition.empty(); }

  const Window& op_;
};

std::shared_ptr<Source> compute_window(Builder& builder, const PlanNode& node,
                                       const std::shared_ptr<Chunks>& rows, const Layout& layout) {
  const QueryContext& context = builder.context();
  const Window& op = *node.as<Window>();
  if (!rows->has_spilled() || op.partition.empty()) {
    concatenate_chunks(builder, node, rows);
    return std::make_shared<WindowSource>(context, rows, layout, op);
  }
  const ChunkLists parts = make_parts(*rows, count_parts(context, *rows));
  partition_rows(builder, node, rows, positions_in(layout, layout_of(op.partition)), parts);
  builder.add_work(node, [rows] { rows->clear(); });
  return part_by_part(parts.size(), [&context, &op, parts, layout](size_t part) {
    return std::make_shared<WindowSource>(context, parts[part], layout, op);
  });
}

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const Window& op) {
  Stream input = builder.build(*node.input(), /*order_matters=*/false);
  Layout layout = layout_of((node.columns & node.input()->columns) | window_inputs(op));
  constexpr size_t kWorkingBytes = 128;  // per row, for a sorted copy, frames and results
  const auto chunks = make_chunks(builder, builder.types(layout), kWorkingBytes);
  Positions columns = positions_in(input.layout, layout);
  collect(builder, node, std::move(input), std::move(columns), chunks);
  Pipeline rows = builder.when_due(node, [&node, chunks, layout](Builder& late) {
    return compute_window(late, node, chunks, layout);
  });
  for (const WindowCall& call : op.calls) layout.push_back(call.column);
  return {{std::move(rows)}, std::move(layout)};
}

}  // namespace sextant::exec
