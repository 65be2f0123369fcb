#include <algorithm>
#include <numeric>
#include <ranges>

#include "exec/operators/table_access.h"
#include "optimizer/ir/evaluator.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

// The lower or upper bound of an index search, as values for the leading index columns. With an
// index on (a, b), `a = 1 AND b > 5` has the exclusive lower bound (1, 5).
struct SearchKey {
  std::vector<VectorBuffer> values;
  bool inclusive = true;

  void add(const Value& value) { values.emplace_back(value.type()).append(value); }
  std::weak_ordering compare_row(Columns keys, size_t row) const {
    for (size_t c = 0; c < values.size(); ++c) {
      const std::weak_ordering order = compare_rows(keys[c], row, values[c].vector(), 0);
      if (order != 0) return order;
    }
    return std::weak_ordering::equivalent;
  }
};

// Searches each data file as one morsel. Every file has its own index, so a write to the table does
// not invalidate the indexes of the files that it leaves alone.
class IndexSource final : public Source {
 public:
  IndexSource(const Builder& builder, const PlanNode& node, const IndexScan& op)
      : context_(builder.context()),
        op_(op),
        access_(builder, op.source, node.columns | columns_of(op.filters)),
        output_(positions_in(access_.layout, layout_of(node.columns))) {}

  size_t prepare() override {
    bool has_null = false;
    const auto evaluate = [&](const Expr* expr) {
      Value value = context_.evaluate(expr);
      has_null = has_null || value.is_null();
      return value;
    };
    for (const Expr* expr : op_.equal) {
      const Value value = evaluate(expr);
      lower_.add(value);
      upper_.add(value);
    }
    if (op_.lower.value != nullptr) {
      lower_.add(evaluate(op_.lower.value));
      lower_.inclusive = op_.lower.inclusive;
    }
    if (op_.upper.value != nullptr) {
      upper_.add(evaluate(op_.upper.value));
      upper_.inclusive = op_.upper.inclusive;
    } else if (op_.lower.value != nullptr) {
      upper_.add(Value::null(op_.lower.value->type));  // NULLs come last
      upper_.inclusive = false;
    }
    return has_null ? 0 : access_.table.file_count();
  }

  std::unique_ptr<Reader> make_reader() override { return std::make_unique<FileReader>(*this); }

 private:
  class FileReader final : public Reader {
   public:
    explicit FileReader(const IndexSource& source)
        : source_(source),
          access_(source.access_),
          predicate_(source.op_.filters, access_.layout, source.context_.now()),
          share_(access_.share),
          share_keys_(access_.share_keys),
          output_(source.output_) {}

    void open(size_t file) override {
      found_ = source_.search(file);
      next_ = 0;
      if (found_.empty()) return;
      first_position_ = access_.table.first_position(file);
      pinned_ = access_.table.columns(file, access_.ordinals);
      file_ = {vectors_of(pinned_), access_.table.table().files[file]->rows};
    }

    const Batch* next() override {
      if (next_ == found_.size()) return nullptr;
      const size_t count = std::min(found_.size() - next_, source_.context_.batch_rows());
      uint32_t* found = found_.data() + next_;
      next_ += count;
      const Selection own =
          share_.select(share_keys_.pick(file_).columns, first_position_, {found, count}, found);
      const Batch& rows = all_columns_.select(file_.columns, own);
      return &output_.select(rows.columns, rows.size == 0 ? Selection() : predicate_.select(rows));
    }

   private:
    const IndexSource& source_;
    const TableAccess& access_;
    Predicate predicate_;
    Share share_;
    Selector share_keys_;
    Selector all_columns_{first_positions(access_.layout.size())};
    Selector output_;
    std::vector<uint32_t> found_;
    size_t next_ = 0;
    uint64_t first_position_ = 0;
    std::vector<PinnedColumn> pinned_;
    Batch file_;
  };

  CodeRange leading_range() const {
    CodeRange range;
    if (!lower_.values.empty()) range.low = code_range(lower_.values[0].vector()).low;
    if (!upper_.values.empty() && !upper_.values[0].vector().is_null(0)) {
      range.high = code_range(upper_.values[0].vector()).high;
    }
    return range;
  }

  // Returns the numbers of the file's rows that lie between `lower_` and `upper_`, ascending.
  std::vector<uint32_t> search(size_t file) const {
    const StoredTable& table = access_.table;
    const Ordinals ordinals = Ordinals(op_.index->columns).first(upper_.values.size());
    if (!ordinals.empty() &&
        !table.column(file, ordinals[0])->whole().range.overlaps(leading_range())) {
      return {};
    }
    const std::vector<PinnedColumn> pinned = table.columns(file, ordinals);
    const std::vector<Vector> keys = vectors_of(pinned);
    const auto index = table.sorted_index(file, ordinals);
    const uint32_t size = table.table().files[file]->rows;
    const Selection sorted = index->rows.empty() ? Selection::all(size) : Selection(index->rows);
    // Counts the rows that sort before the key. With `with_equal`, it also counts those equal to
    // it.
    const auto count_to = [&](const SearchKey& key, bool with_equal) {
      const auto places = std::views::iota(0U, size);
      const auto before = [&](uint32_t place) {
        const std::weak_ordering order = key.compare_row(keys, sorted[place]);
        return order < 0 || (order == 0 && with_equal);
      };
      return static_cast<size_t>(std::ranges::partition_point(places, before) - places.begin());
    };
    std::vector<uint32_t> rows;
    const size_t end = count_to(upper_, upper_.inclusive);
    for (size_t i = count_to(lower_, !lower_.inclusive); i < end; ++i) rows.push_back(sorted[i]);
    if (!sorted.is_all()) std::ranges::sort(rows);
    return rows;
  }

  const QueryContext& context_;
  const IndexScan& op_;
  TableAccess access_;
  Positions output_;
  SearchKey lower_;
  SearchKey upper_;
};

}  // namespace

Stream build_op(Builder& builder, const PlanNode& node, const IndexScan& op) {
  return Stream::from(node, std::make_shared<IndexSource>(builder, node, op),
                      layout_of(node.columns));
}

}  // namespace sextant::exec
