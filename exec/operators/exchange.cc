#include "exec/operators/exchange.h"

#include <algorithm>
#include <optional>

#include "exec/operators/range_source.h"
#include "exec/operators/sort.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

using ChunkLists = std::vector<std::shared_ptr<Chunks>>;

class Redistributor final : public Writer {
 public:
  Redistributor(const FragmentOutput& output, Positions columns, Positions keys, uint32_t sender)
      : receivers_(output.parts),
        columns_(std::move(columns)),
        keys_(std::move(keys)),
        dealt_(sender),
        rows_(receivers_.size()),
        chunks_(receivers_.size()) {}

  void write(const Batch& batch) override {
    const auto count = static_cast<uint32_t>(receivers_.size());
    uint64_t* hashes = room_for(hashes_, batch.size);
    const bool hashed = keys_.width() > 0;
    if (hashed) hash_columns(keys_.pick(batch).columns, batch.size, hashes);
    for (uint32_t row = 0; row < batch.size; ++row) {
      rows_[hashed ? segment_of(hashes[row], count) : dealt_++ % count].push_back(row);
    }
    const Batch& sent = columns_.pick(batch);
    for (size_t receiver = 0; receiver < count; ++receiver) {
      if (rows_[receiver].empty()) continue;
      std::optional<RowBuffer>& chunk = chunks_[receiver];
      if (!chunk) chunk = receivers_[receiver]->new_chunk();
      chunk->append(sent.columns, Selection(rows_[receiver]));
      rows_[receiver].clear();
      if (chunk->size() >= Chunks::kChunkRows) send(receiver);
    }
  }

  void close() override {
    for (size_t receiver = 0; receiver < chunks_.size(); ++receiver) send(receiver);
  }

 private:
  void send(size_t receiver) {
    std::optional<RowBuffer>& chunk = chunks_[receiver];
    if (chunk) receivers_[receiver]->add(0, std::move(*chunk));
    chunk.reset();
  }

  const ChunkLists& receivers_;
  Selector columns_;
  Selector keys_;
  uint64_t dealt_;
  std::vector<uint64_t> hashes_;
  std::vector<std::vector<uint32_t>> rows_;  // by receiver
  std::vector<std::optional<RowBuffer>> chunks_;
};

class ChunkSource final : public RangeSource {
 public:
  ChunkSource(const QueryContext& context, ChunkLists lists, Positions columns)
      : RangeSource(context), lists_(std::move(lists)), columns_(std::move(columns)) {}

 private:
  std::vector<uint64_t> measure_parts() override {
    std::vector<uint64_t> sizes;
    for (const auto& list : lists_) {
      for (const RowBuffer* chunk : list->list()) {
        chunks_.push_back(chunk);
        sizes.push_back(chunk->size());
      }
    }
    return sizes;
  }

  Produce make_producer() override {
    return [this, selector = Selector(columns_)](size_t chunk, uint64_t first,
                                                 size_t count) mutable -> const Batch& {
      return selector.slice(chunks_[chunk]->rows().columns, first, count);
    };
  }

  ChunkLists lists_;
  Positions columns_;
  std::vector<const RowBuffer*> chunks_;
};

// Merges the senders' sorted rows, as one morsel.
class MergingSource final : public Source {
 public:
  MergingSource(const Builder& builder, std::shared_ptr<FragmentOutput> input, Order order)
      : context_(builder.context()),
        input_(std::move(input)),
        order_(order),
        repeats_(builder.repeats()),
        rows_(builder.types(input_->layout), context_.memory()) {}

  bool cut_between_groups() override { return true; }

  size_t prepare() override {
    std::vector<RowBuffer> senders;
    uint32_t first = 0;
    for (const auto& part : input_->parts) {
      const auto size = static_cast<uint32_t>(
          senders.emplace_back(repeats_ ? part->copy_all() : part->take_all()).size());
      if (size > 0) runs_.push_back({first, first + size});
      first += size;
    }
    rows_ = RowBuffer::concatenate(types_of(rows_.rows().columns), std::move(senders),
                                   context_.memory());
    return 1;
  }

  std::unique_ptr<Reader> make_reader() override { return std::make_unique<Merger>(*this); }

 private:
  struct Run {
    uint32_t next;
    uint32_t end;
  };

  class Merger final : public Reader {
   public:
    explicit Merger(MergingSource& source)
        : source_(source),
          keys_(sort_columns(source.rows_, source.input_->layout, source.order_)),
          selector_(first_positions(source.input_->layout.size())) {}

    void open(size_t) override { std::ranges::make_heap(source_.runs_, Later{keys_}); }

    const Batch* next() override {
      std::vector<Run>& runs = source_.runs_;
      if (runs.empty()) return nullptr;
      merged_.clear();
      while (!runs.empty() && merged_.size() < source_.context_.batch_rows()) {
        std::ranges::pop_heap(runs, Later{keys_});
        merged_.push_back(runs.back().next++);
        if (runs.back().next == runs.back().end) {
          runs.pop_back();
        } else {
          std::ranges::push_heap(runs, Later{keys_});
        }
      }
      return &selector_.select(source_.rows_.rows().columns, Selection(merged_));
    }

   private:
    struct Later {
      SortColumns keys;

      bool operator()(Run a, Run b) const {
        const std::weak_ordering order = compare_in_order(keys, a.next, b.next);
        return order == 0 ? a.next > b.next : order > 0;
      }
    };

    MergingSource& source_;
    std::vector<SortColumn> keys_;
    Selector selector_;
    std::vector<uint32_t> merged_;
  };

  const QueryContext& context_;
  std::shared_ptr<FragmentOutput> input_;
  Order order_;
  bool repeats_;
  RowBuffer rows_;
  std::vector<Run> runs_;
};

const std::shared_ptr<Chunks>& add_part(const Builder& builder, FragmentOutput& output) {
  return output.parts.emplace_back(
      std::make_shared<Chunks>(builder.types(output.layout), builder.context().memory()));
}

}  // namespace

void Exchanges::send(Builder& builder, const Fragment& fragment, Stream stream) {
  const PlanNode& node = fragment.consumer != nullptr ? *fragment.consumer : *fragment.root;
  const auto* motion = node.as<Motion>();
  auto& output = motion != nullptr ? motions_[motion] : spools_[std::get<Spool>(node.op).cte];
  if (!output) {
    const ColumnSet merged = motion != nullptr ? columns_of(motion->merge) : ColumnSet();
    output = std::make_shared<FragmentOutput>(fragment.id, layout_of(node.columns | merged));
  }
  Positions columns = positions_in(stream.layout, output->layout);
  if (motion == nullptr || motion->kind != MotionKind::Redistribute) {
    collect(builder, node, std::move(stream), std::move(columns), add_part(builder, *output));
    return;
  }
  const Positions keys = builder.compute(stream, node, motion->keys);
  builder.drain(std::move(stream), {node.id, [output, columns, keys, sender = builder.instance()] {
                                      return std::make_unique<Redistributor>(*output, columns, keys,
                                                                             sender);
                                    }});
}

Stream build_op(Builder& builder, const PlanNode& node, const Motion& op) {
  const std::shared_ptr<FragmentOutput>& input = builder.exchanges().of(op);
  builder.depend_on(input->fragment);
  if (!op.merge.empty()) {
    return Stream::from(node, std::make_shared<MergingSource>(builder, input, op.merge),
                        input->layout);
  }
  ChunkLists lists =
      op.kind == MotionKind::Redistribute ? ChunkLists{add_part(builder, *input)} : input->parts;
  return Stream::from(node,
                      std::make_shared<ChunkSource>(builder.context(), std::move(lists),
                                                    first_positions(input->layout.size())),
                      input->layout);
}

Stream build_op(Builder& builder, const PlanNode& node, const CteScan& op) {
  const FragmentOutput& input = *builder.exchanges().of(op);
  builder.depend_on(input.fragment);
  Layout layout;
  Positions columns;
  for (size_t i = 0; i < op.columns.size(); ++i) {
    if (!node.columns.contains(op.columns[i])) continue;
    layout.push_back(op.columns[i]);
    columns.push_back(position_in(input.layout, op.sources[i]));
  }
  // A spool that has one instance holds rows that are the same everywhere.
  ChunkLists lists{input.parts[builder.instance() % input.parts.size()]};
  return Stream::from(
      node, std::make_shared<ChunkSource>(builder.context(), std::move(lists), std::move(columns)),
      std::move(layout));
}

}  // namespace sextant::exec
