#include "exec/operators/leftovers.h"

#include <algorithm>

#include "exec/operators/range_source.h"

namespace sextant::exec {
namespace {

class LeftoverSource final : public RangeSource {
 public:
  LeftoverSource(const QueryContext& query, const PhysicalJoin& join,
                 std::shared_ptr<BuiltRows> built, const Layout& built_layout, const Layout& output)
      : RangeSource(query), join_(join), built_(std::move(built)) {
    for (const ColumnId column : output) {
      if (std::ranges::contains(built_layout, column)) {
        columns_.push_back(position_in(built_layout, column));
      } else {
        nulls_.emplace_back(context().type_of(column)).append_nulls(1);
      }
    }
  }

 private:
  std::vector<uint64_t> measure_parts() override {
    // `x NOT IN (subquery)` is never true if the subquery has a NULL.
    if (built_->marks()->saw_null_probe) return {};
    return {built_->rows().size()};
  }

  Produce make_producer() override {
    return [this, selector = Selector(columns_), rows = std::vector<uint32_t>(), batch = Batch()](
               size_t, uint64_t first, size_t count) mutable -> const Batch& {
      const BuiltMarks& marks = *built_->marks();
      const bool wanted = join_.kind == JoinKind::Semi;
      const Vector* null_key = marks.saw_probe ? &built_->keys().columns.front() : nullptr;
      rows.clear();
      for (auto row = static_cast<uint32_t>(first); row < first + count; ++row) {
        if (marks.is_set(row) != wanted || (null_key != nullptr && null_key->is_null(row)))
          continue;
        rows.push_back(row);
      }
      batch.size = rows.size();
      batch.columns.resize(nulls_.size() + selector.width());
      for (size_t c = 0; c < nulls_.size(); ++c) {
        batch.columns[c] = Vector::constant(nulls_[c].vector(), 0, batch.size);
      }
      selector.select(built_->rows().rows().columns, Selection(rows),
                      batch.columns.data() + nulls_.size());
      return batch;
    };
  }

  const PhysicalJoin& join_;
  std::shared_ptr<BuiltRows> built_;
  std::vector<VectorBuffer> nulls_;  // the probe side's columns, which come first
  Positions columns_;
};

}  // namespace

std::shared_ptr<Source> read_leftovers(const QueryContext& context, const PhysicalJoin& join,
                                       std::shared_ptr<BuiltRows> built, const Layout& built_layout,
                                       const Layout& output) {
  return std::make_shared<LeftoverSource>(context, join, std::move(built), built_layout, output);
}

}  // namespace sextant::exec
