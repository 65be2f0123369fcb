#include <algorithm>
#include <ranges>

#include "exec/operators/scan_filter.h"
#include "exec/operators/table_access.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

ColumnSet columns_scanned(const PlanNode& node, const TableScan& op) {
  ColumnSet columns = node.columns | columns_of(op.filters);
  for (const RuntimeFilterProbe& probe : op.runtime_filters) columns.insert(probe.column);
  if (op.bound) columns.insert(op.bound->key.column);
  return columns;
}

class ScanReader;

class ScanSource final : public Source {
 public:
  ScanSource(const Builder& builder, const PlanNode& node, const TableScan& op)
      : context_(builder.context()),
        op_(op),
        access_(builder, op.source, columns_scanned(node, op)),
        output_(positions_in(access_.layout, layout_of(node.columns))) {}

  bool cut_between_groups() override {
    const std::vector<OrderedColumn>& order = op_.source.table->row_order;
    if (!order.empty()) group_column_ = order.front().column;
    return !order.empty();
  }

  size_t prepare() override {
    const uint64_t rows = access_.table.row_count();
    morsel_rows_ = context_.morsel_rows(rows);
    return (rows + morsel_rows_ - 1) / morsel_rows_;
  }

  std::unique_ptr<Reader> make_reader() override;

 private:
  friend class ScanReader;

  // Moves a morsel boundary forward so that it does not split a group, which is a run of equal
  // values in `group_column_`. Returns the first position at or after `position` where a group
  // begins, or `limit` if there is none before it.
  uint64_t group_start(uint64_t position, uint64_t limit) const {
    if (!group_column_ || position == 0 || position >= limit) return position;
    const StoredTable& table = access_.table;
    const size_t key_file = table.file_of(position - 1);
    const PinnedColumn key = table.column(key_file, *group_column_);
    const size_t key_row = position - 1 - table.first_position(key_file);
    for (size_t file = table.file_of(position); position < limit; ++file) {
      const PinnedColumn column = table.column(file, *group_column_);
      const uint64_t first = table.first_position(file);
      const uint64_t end = std::min(limit, table.first_position(file + 1));
      const auto same = [&](uint64_t other) {
        return compare_rows(column->rows(), other - first, key->rows(), key_row) == 0;
      };
      if (!same(end - 1))
        return *std::ranges::partition_point(std::views::iota(position, end), same);
      position = end;
    }
    return limit;
  }

  QueryContext& context_;
  const TableScan& op_;
  TableAccess access_;
  Positions output_;
  std::optional<Ordinal> group_column_;
  size_t morsel_rows_ = 0;
};

// Filters a range of rows at a time, and accumulates the numbers of those that pass until they fill
// a good part of a batch. It copies no values: batches are views of the cached columns.
class ScanReader final : public Reader {
 public:
  explicit ScanReader(const ScanSource& source)
      : source_(source),
        access_(source.access_),
        batch_rows_(source.context_.batch_rows()),
        filter_(source.context_, source.op_, access_.layout),
        share_(access_.share),
        share_keys_(access_.share_keys),
        output_(source.output_) {}

  void open(size_t morsel) override {
    const uint64_t rows = access_.table.row_count();
    const uint64_t first = morsel * source_.morsel_rows_;
    const uint64_t end = std::min(first + source_.morsel_rows_, rows);
    position_ = source_.group_start(first, end);
    end_ = position_ == end ? end : source_.group_start(end, rows);
  }

  const Batch* next() override {
    if (position_ == end_) return nullptr;
    if (position_ < file_first_ || position_ >= file_end_) open_file();
    const uint64_t stop = std::min(end_, file_end_);
    if (!filter_.may_match(pinned_, std::nullopt)) position_ = stop;
    size_t count = 0;
    while (position_ < stop && count * 2 < batch_rows_) {
      const size_t first = position_ - file_first_;
      const size_t in_block =
          std::min<uint64_t>(stop - position_, kBlockRows - (first % kBlockRows));
      if (!filter_.may_match(pinned_, first)) {
        position_ += in_block;
        continue;
      }
      const size_t size = std::min(in_block, batch_rows_);
      const Selection rows = select(first, size);
      position_ += size;
      if (count == 0 && rows.size() == size) return &output_.slice(file_, first, size);
      if (count == 0 && rows.size() * 2 >= batch_rows_) {
        return &output_.select(window_.columns, rows);
      }
      uint32_t* passed = room_for(passed_, count + rows.size()) + count;
      for (size_t i = 0; i < rows.size(); ++i) passed[i] = static_cast<uint32_t>(first + rows[i]);
      count += rows.size();
    }
    return count == 0 ? &nothing_ : &output_.select(file_, {passed_.data(), count});
  }

 private:
  // Loads only the columns whose minimum and maximum can rule out blocks. select() loads the
  // others, so they are never decoded if every block of the file is skipped.
  void open_file() {
    const StoredTable& table = access_.table;
    file_index_ = table.file_of(position_);
    file_first_ = table.first_position(file_index_);
    file_end_ = table.first_position(file_index_ + 1);
    file_.clear();
    pinned_.assign(access_.layout.size(), nullptr);
    std::vector<Ordinal> ordinals;
    for (const size_t column : filter_.skipping_columns()) {
      ordinals.push_back(access_.ordinals[column]);
    }
    const std::vector<PinnedColumn> columns = table.columns(file_index_, ordinals);
    for (size_t i = 0; i < columns.size(); ++i) pinned_[filter_.skipping_columns()[i]] = columns[i];
  }

  Selection select(size_t first, size_t size) {
    if (file_.size() < pinned_.size()) {
      pinned_ = access_.table.columns(file_index_, access_.ordinals);
      file_ = vectors_of(pinned_);
    }
    slice_into(file_, first, size, window_);
    Selection rows = Selection::all(size);
    if (!share_.is_whole()) {
      rows = share_.select(share_keys_.pick(window_).columns, position_, rows,
                           room_for(own_rows_, size));
    }
    return filter_.select(pinned_, first, window_, rows);
  }

  const ScanSource& source_;
  const TableAccess& access_;
  size_t batch_rows_;
  ScanFilter filter_;
  Share share_;
  Selector share_keys_;
  Selector output_;
  uint64_t position_ = 0;
  uint64_t end_ = 0;

  size_t file_index_ = 0;
  uint64_t file_first_ = 0;
  uint64_t file_end_ = 0;
  std::vector<PinnedColumn> pinned_;
  std::vector<Vector> file_;
  Batch window_;
  std::vector<uint32_t> own_rows_;
  std::vector<uint32_t> passed_;
  Batch nothing_;
};

std::unique_ptr<Reader> ScanSource::make_reader() { return std::make_unique<ScanReader>(*this); }

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const TableScan& op) {
  return Stream::from(node, std::make_shared<ScanSource>(builder, node, op),
                      layout_of(node.columns));
}

}  // namespace sextant::exec
