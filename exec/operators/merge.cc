#include "exec/operators/merge.h"

#include <algorithm>
#include <ranges>

#include "exec/operators/sort_columns.h"

namespace sextant::exec {
namespace {

struct MergeSpec {
  const QueryContext& context;
  std::shared_ptr<const ChunkLists> runs;
  Layout layout;
  Order order;
  RowRange kept;
};

// Merges sorted runs a block at a time, which is faster than a heap that compares row by row. Each
// run offers its next few rows, and all offered rows up to the smallest of the offers' last rows
// are sorted together. If two runs offer 1 4 9 and 2 3 5, then 1 2 3 4 5 are emitted and 9 waits.
class RunMerger final : public Reader {
 public:
  explicit RunMerger(const MergeSpec& spec)
      : spec_(spec),
        taken_(spec.runs->front()->new_chunk()),
        selector_(first_positions(spec.layout.size())) {}

  void open(size_t) override {
    for (const auto& list : *spec_.runs) {
      runs_.push_back({list.get(), list->list()});
      std::ranges::reverse(runs_.back().chunks);
    }
  }

  const Batch* next() override {
    if (left_.empty() && (merged_ >= spec_.kept.end || !take_rows())) return nullptr;
    const auto rows = left_.first(std::min(left_.size(), spec_.context.batch_rows()));
    left_ = left_.subspan(rows.size());
    return rows.empty() ? &nothing_ : &selector_.select(taken_.rows().columns, Selection(rows));
  }

 private:
  struct Cursor {
    const Chunks* list;
    std::vector<const Chunks::Chunk*> chunks;  // still unread, the next one last
    std::shared_ptr<const Batch> rows;
    std::vector<SortColumn> keys;
    size_t next = 0;
    size_t end = 0;  // the run offers the rows [next, end) of `rows`
  };

  // Makes up to `count` of the run's next rows its offer. Returns false if the run has ended.
  bool offer(Cursor& run, size_t count) const {
    if (!run.rows || run.next == run.rows->size) {
      if (run.chunks.empty()) return false;
      run.rows = run.list->read(*run.chunks.back());
      run.chunks.pop_back();
      run.keys = sort_columns(*run.rows, spec_.layout, spec_.order);
      run.next = 0;
    }
    run.end = std::min(run.next + count, run.rows->size);
    return true;
  }

  bool take_rows() {
    constexpr size_t kLeastOffer = 64;
    const size_t count = std::max(4 * kStrideRows / (runs_.size() + 1), kLeastOffer);
    for (Cursor& run : runs_) {
      if (!offer(run, count)) run.list = nullptr;
    }
    std::erase_if(runs_, [](const Cursor& run) { return run.list == nullptr; });
    if (runs_.empty()) return false;

    const Cursor& lead = *std::ranges::min_element(runs_, [](const Cursor& a, const Cursor& b) {
      return compare_in_order(a.keys, a.end - 1, b.keys, b.end - 1) < 0;
    });
    taken_.clear();
    for (Cursor& run : runs_) {
      const auto offered = std::views::iota(run.next, run.end);
      const auto is_due = [&](size_t row) {
        const std::weak_ordering order = compare_in_order(run.keys, row, lead.keys, lead.end - 1);
        return order < 0 || (order == 0 && &run <= &lead);
      };
      const auto due =
          static_cast<size_t>(std::ranges::partition_point(offered, is_due) - offered.begin());
      taken_.append(selector_.slice(run.rows->columns, run.next, due));
      run.next += due;
    }
    sorted_ = sorted_rows(sort_columns(taken_.rows(), spec_.layout, spec_.order), taken_.size(),
                          spec_.context.memory());
    const uint64_t before = std::exchange(merged_, merged_ + sorted_.size());
    const uint64_t first = std::clamp(spec_.kept.first, before, merged_);
    left_ = std::span(sorted_).subspan(first - before,
                                       std::clamp(spec_.kept.end, first, merged_) - first);
    return true;
  }

  const MergeSpec& spec_;
  std::vector<Cursor> runs_;
  RowBuffer taken_;
  std::vector<uint32_t> sorted_;
  std::span<const uint32_t> left_;
  uint64_t merged_ = 0;
  Selector selector_;
  Batch nothing_;
};

class MergeSource final : public Source {
 public:
  explicit MergeSource(MergeSpec spec) : spec_(std::move(spec)) {}

  bool cut_between_groups() override { return true; }
  size_t prepare() override { return spec_.runs->empty() ? 0 : 1; }
  std::unique_ptr<Reader> make_reader() override { return std::make_unique<RunMerger>(spec_); }

 private:
  MergeSpec spec_;
};

class RunMaker {
 public:
  RunMaker(const QueryContext& context, std::shared_ptr<Chunks> input, Layout layout, Order order)
      : context_(context), input_(std::move(input)), layout_(std::move(layout)), order_(order) {}

  // Divides the input's chunks into runs that one thread can sort in memory, and returns the number
  // of runs.
  size_t plan() {
    const size_t most = context_.part_bytes();
    for (size_t bytes = most; const Chunks::Chunk* chunk : input_->list()) {
      if (bytes >= most) {
        runs->push_back(input_->new_spilled());
        sources_.emplace_back();
        bytes = 0;
      }
      sources_.back().push_back(chunk);
      bytes += input_->bytes_needed(*chunk);
    }
    return runs->size();
  }

  void make(size_t run) const {
    constexpr size_t kLeastChunkRows = 64;
    const RowBuffer rows = input_->copy(sources_[run]);
    const Reservation numbers(context_.memory(), rows.size() * sizeof(uint32_t));
    std::vector<uint32_t> sorted(rows.size());
    std::ranges::iota(sorted, 0);
    sort_rows(sort_columns(rows.rows(), layout_, order_), sorted, context_.memory(),
              context_.signals().check);
    // The merge holds one chunk of every run at once, so chunks are sized to add up to about one
    // run.
    const size_t step = std::clamp(rows.size() / runs->size(), kLeastChunkRows, 4 * kStrideRows);
    for (size_t first = 0; first < sorted.size(); first += step) {
      RowBuffer chunk = input_->new_chunk();
      chunk.append(rows.rows().columns, {&sorted[first], std::min(step, sorted.size() - first)});
      (*runs)[run]->add(0, std::move(chunk));
    }
  }

  std::shared_ptr<ChunkLists> runs = std::make_shared<ChunkLists>();

 private:
  const QueryContext& context_;
  std::shared_ptr<Chunks> input_;
  Layout layout_;
  Order order_;
  std::vector<std::vector<const Chunks::Chunk*>> sources_;  // the input chunks of each run
};

}  // namespace

std::shared_ptr<Source> merge_runs(const QueryContext& context,
                                   std::shared_ptr<const ChunkLists> runs, Layout layout,
                                   Order order, RowRange kept) {
  return std::make_shared<MergeSource>(
      MergeSpec{context, std::move(runs), std::move(layout), order, kept});
}

std::shared_ptr<Source> sort_on_disk(Builder& builder, const PlanNode& node,
                                     const std::shared_ptr<Chunks>& rows, const Layout& layout,
                                     Order order, RowRange kept) {
  const auto maker = std::make_shared<RunMaker>(builder.context(), rows, layout, order);
  builder.add_work(
      node, [maker] { return maker->plan(); }, [maker](size_t run) { maker->make(run); });
  builder.add_work(node, [rows] { rows->clear(); });
  return merge_runs(builder.context(), maker->runs, layout, order, kept);
}

}  // namespace sextant::exec
