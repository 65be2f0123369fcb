#include "exec/operators/sort.h"

#include <algorithm>

#include "exec/data/integers.h"
#include "exec/operators/merge.h"
#include "exec/operators/sort_columns.h"

namespace sextant::exec {
namespace {

class SortedRows final : public SortingSource {
 public:
  SortedRows(const QueryContext& context, std::shared_ptr<Chunks> input, Layout layout, Order order,
             RowRange kept)
      : SortingSource(context, std::move(input), std::move(layout), {order.begin(), order.end()}),
        kept_(kept) {}

  bool cut_between_groups() override { return true; }
  std::unique_ptr<Reader> make_reader() override { return std::make_unique<PartReader>(*this); }

 private:
  class PartReader final : public Reader {
   public:
    explicit PartReader(SortedRows& source)
        : source_(source), selector_(first_positions(source.layout().size())) {}

    void open(size_t part) override {
      const uint64_t part_first = source_.first_of(part);
      const uint64_t part_end = source_.first_of(part + 1);
      const uint64_t first = std::clamp(source_.kept_.first, part_first, part_end);
      const uint64_t end = std::clamp(source_.kept_.end, part_first, part_end);
      left_ = {};
      if (first < end) left_ = source_.sort_part(part).subspan(first - part_first, end - first);
    }

    const Batch* next() override {
      if (left_.empty()) return nullptr;
      const auto rows = left_.first(std::min(left_.size(), source_.context().batch_rows()));
      left_ = left_.subspan(rows.size());
      return &selector_.select(source_.rows().rows().columns, Selection(rows));
    }

   private:
    SortedRows& source_;
    Selector selector_;
    std::span<const uint32_t> left_;
  };

  RowRange kept_;
};

// Collects one thread's candidates for the top k rows. It drops rows beyond the shared bound as
// they arrive. Whenever the rest have doubled, it sorts them and keeps the first k.
class TopKWriter final : public Writer {
 public:
  struct Shared {
    const QueryContext& context;
    Layout layout;
    Positions columns;
    Order order;
    uint64_t count;
    std::shared_ptr<Chunks> output;
    BestRanks best;
  };

  explicit TopKWriter(Shared& shared)
      : shared_(shared),
        selector_(shared.columns),
        leading_(position_in(shared.layout, shared.order.front().column)),
        kept_(shared.output->new_chunk()) {}

  void write(const Batch& input) override {
    const Batch& batch = selector_.pick(input);
    int64_t* ranks = room_for(ranks_, batch.size);
    sort_ranks(batch.columns[leading_], shared_.order.front(), ranks);
    offer(ranks, batch.size);
    const auto within = [ranks, bound = shared_.best.bound()](uint32_t row) {
      return ranks[row] <= bound;
    };
    kept_.append(batch.columns,
                 select_where(Selection::all(batch.size), room_for(rows_, batch.size), within));
    if (kept_.size() / 2 >= std::max(shared_.count, shared_.context.batch_rows() * 2)) cut_down();
  }

  void close() override {
    if (kept_.size() > shared_.count) cut_down();
    shared_.output->add(0, std::move(kept_));
  }

 private:
  void offer(const int64_t* ranks, size_t size) {
    const int64_t bound = shared_.best.bound();
    for (size_t row = 0; row < size; ++row) {
      if (ranks[row] < bound) entries_.emplace_back(ranks[row], 0);
    }
    uint64_t serial = shared_.best.take_serials(entries_.size());
    for (BestRanks::Entry& entry : entries_) entry.second = serial++;
    shared_.best.offer(entries_);
  }

  void cut_down() {
    const std::vector<uint32_t> rows =
        sorted_rows(sort_columns(kept_.rows(), shared_.layout, shared_.order), kept_.size(),
                    shared_.context.memory());
    RowBuffer best = shared_.output->new_chunk();
    best.append(kept_.rows().columns, {rows.data(), shared_.count});
    kept_ = std::move(best);
  }

  Shared& shared_;
  Selector selector_;
  size_t leading_;
  RowBuffer kept_;
  std::vector<int64_t> ranks_;
  std::vector<uint32_t> rows_;
  std::vector<BestRanks::Entry> entries_;
};

Stream build_sorted(Builder& builder, const PlanNode& node, Order order, RowRange kept,
                    TopKBound* published) {
  QueryContext& context = builder.context();
  Stream input = builder.build(*node.input(), /*order_matters=*/order.empty());
  const Layout layout = layout_of(node.columns | columns_of(order));
  const Positions columns = positions_in(input.layout, layout);
  const auto chunks = make_chunks(builder, builder.types(layout), kSortingBytes);
  // TopKWriter holds its k rows in memory and cannot spill them, so a larger k uses a full sort.
  constexpr uint64_t kMostKept = uint64_t{1} << 17U;
  if (kept.end > kMostKept || order.empty()) {
    collect(builder, node, std::move(input), columns, chunks);
  } else if (kept.first < kept.end) {
    const std::shared_ptr<TopKWriter::Shared> shared(new TopKWriter::Shared{
        context, layout, columns, order, kept.end, chunks, BestRanks(kept.end, published)});
    builder.drain(std::move(input),
                  {node.id, [shared] { return std::make_unique<TopKWriter>(*shared); }});
  }
  const auto sort = [&node, chunks, layout, order, kept](Builder& late) -> std::shared_ptr<Source> {
    if (chunks->has_spilled()) return sort_on_disk(late, node, chunks, layout, order, kept);
    concatenate_chunks(late, node, chunks);
    return std::make_shared<SortedRows>(late.context(), chunks, layout, order, kept);
  };
  return {{builder.when_due(node, sort)}, layout};
}

}  // namespace

SortingSource::SortingSource(const QueryContext& context, std::shared_ptr<Chunks> input,
                             Layout layout, std::vector<SortKey> order)
    : context_(context),
      input_(std::move(input)),
      layout_(std::move(layout)),
      order_(std::move(order)),
      rows_(input_->new_chunk()),
      reservation_(context.memory()) {}

size_t SortingSource::prepare() {
  rows_ = input_->take_all();
  if (rows_.size() == 0) return 0;
  keys_ = sort_columns(rows_.rows(), layout_, order_);
  reservation_.resize(rows_.size() * (sizeof(uint32_t) + sizeof(int64_t)));
  parts_ = split_for_sorting(may_split() ? SortColumns(keys_) : SortColumns(), rows_.size());
  reservation_.resize(rows_.size() * sizeof(uint32_t));
  return parts_.count();
}

std::span<const uint32_t> SortingSource::sort_part(size_t part) {
  sort_rows(keys_, parts_.part(part), context_.memory(), context_.signals().check);
  return parts_.part(part);
}

Stream build_op(Builder& builder, const PlanNode& node, const Sort& op) {
  return build_sorted(builder, node, op.order, {}, nullptr);
}

Stream build_op(Builder& builder, const PlanNode& node, const TopK& op) {
  const Order order = op.limit.order;
  const RowRange kept = rows_kept(op.limit, builder.context());
  const bool publishes =
      op.bound && !order.empty() && op.bound->key == order.front() && op.bound->rows <= kept.end;
  return build_sorted(builder, node, order, kept,
                      publishes ? &builder.context().bound(op.bound->bound) : nullptr);
}

}  // namespace sextant::exec
