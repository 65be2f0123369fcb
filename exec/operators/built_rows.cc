#include "exec/operators/built_rows.h"

#include <algorithm>
#include <numeric>

#include "optimizer/types/error.h"
#include "optimizer/types/ordering.h"

namespace sextant::exec {
namespace {

// Exponential search. It gives the same answer as std::partition_point, in time logarithmic in the
// answer's distance from `first`, which suits a merge join's short steps forward.
template <typename T, typename Before>
const T* gallop(const T* first, const T* end, Before before) {
  ptrdiff_t step = 1;
  while (step <= end - first && before(first[step - 1])) {
    first += step;
    step *= 2;
  }
  return std::partition_point(first, first + std::min(step - 1, end - first), before);
}

}  // namespace

class BuiltRows::Access final : public InnerRows {
 public:
  explicit Access(const BuiltRows& built) : built_(built) {}

  void find(const Batch& keys, Matches& matches) override {
    matches.make_room(keys.size);
    if (built_.map_) {
      built_.map_->find(keys, matches, scratch_);
    } else if (!keys.columns.empty()) {
      built_.find_sorted(keys.columns[0], matches);
    } else {
      matches.size = is_empty() ? 0 : keys.size;
      matches.one_each = built_.rows_.size() == 1;
      std::iota(matches.probes.data(), matches.probes.data() + keys.size, 0);
      std::fill_n(matches.begin.data(), keys.size, 0);
      std::fill_n(matches.end.data(), keys.size, built_.rows_.size());
    }
  }

  void fetch(std::span<const size_t> columns, Selection rows, bool has_missing,
             Vector* out) override {
    if (built_.rows_.size() == 1 && !has_missing) {  // typical of a scalar subquery
      for (const size_t c : columns)
        *out++ = Vector::constant(built_.rows_.column(c), 0, rows.size());
    } else {
      views_.fetch(built_.rows_.rows().columns, columns, rows, has_missing, out);
    }
  }

  bool is_empty() const override {
    return built_.rows_.size() == 0 && !built_.whole_has_null_key_.has_value();
  }
  bool has_null_key() const override {
    return built_.whole_has_null_key_.value_or(built_.valid_count_ < built_.rows_.size());
  }

 private:
  const BuiltRows& built_;
  KeyTable::Scratch scratch_;
  InnerViews views_;
};

BuiltRows::BuiltRows(const PhysicalJoin& join, RowBuffer no_rows, Positions keys,
                     MemoryBudget& budget)
    : join_(join),
      rows_(std::move(no_rows)),
      key_positions_(std::move(keys)),
      reservation_(budget) {
  if (join.kind == JoinKind::Full ||
      (join.build == JoinSide::Left && join.kind != JoinKind::Inner)) {
    marks_.emplace();
  }
}

void BuiltRows::set_rows(RowBuffer rows) {
  rows_ = std::move(rows);
  keys_ = Selector(key_positions_).pick(rows_.rows());
  if (!marks_) return;
  reservation_.resize(rows_.size());
  marks_->reset(rows_.size());
}

void BuiltRows::index(std::optional<size_t> piece_rows) {
  if (join_.keys.empty()) return;
  if (join_.null_aware || join_.method == JoinMethod::Merge) {
    std::vector<uint32_t> scratch;
    const Selection valid =
        rows_without_nulls(Columns(keys_.columns).first(1), keys_.size, scratch);
    first_valid_ = valid.empty() ? 0 : valid[0];
    valid_count_ = static_cast<uint32_t>(valid.size());
  }
  if (join_.method == JoinMethod::Merge) {
    check_sorted();
    return;
  }
  KeyMap::Options options{.piece_rows = piece_rows};
  for (const JoinKey& key : join_.keys) options.nulls_match.push_back(key.nulls_match);
  options.lists_rows = emits_right(join_.kind) || marks_ || !join_.residual.empty() ||
                       (join_.test != nullptr && !join_.null_aware);
  map_.emplace(keys_, options, reservation_.budget());
}

std::unique_ptr<InnerRows> BuiltRows::make_inner() const { return std::make_unique<Access>(*this); }

void BuiltRows::check_sorted() const {
  const Vector& key = keys_.columns[0];
  visit_representation(key.type().representation(), [&]<typename T>(std::type_identity<T>) {
    const T* first = key.values<T>() + first_valid_;
    const auto less = [](const T& a, const T& b) { return is_less(a, b); };
    if (!std::is_sorted(first, first + valid_count_, less)) {
      throw Error(ErrorCode::Internal, "an input of a merge join is not in order");
    }
  });
}

void BuiltRows::find_sorted(const Vector& probes, Matches& matches) const {
  // The build rows with a NULL key are either all before the others or all after them.
  const uint32_t null_begin = first_valid_ > 0 ? 0 : valid_count_;
  const auto null_count = static_cast<uint32_t>(rows_.size() - valid_count_);
  const uint32_t null_end = null_begin + (join_.keys[0].nulls_match ? null_count : 0);
  size_t size = 0;
  visit_representation(probes.type().representation(), [&]<typename T>(std::type_identity<T>) {
    const T* keys = keys_.columns[0].values<T>();
    const T* last = keys + first_valid_ + valid_count_;
    const T* begin = keys + first_valid_;
    const T* end = begin;
    for (uint32_t row = 0; row < probes.size(); ++row) {
      matches.probes[size] = row;
      matches.begin[size] = null_begin;
      matches.end[size] = null_end;
      if (!probes.is_null(row)) {
        const T& probe = probes.at<T>(row);
        if (begin == end || !is_equal(*begin, probe)) {
          begin = gallop(end, last, [&](const T& key) { return is_less(key, probe); });
          end = gallop(begin, last, [&](const T& key) { return !is_less(probe, key); });
        }
        matches.begin[size] = static_cast<uint32_t>(begin - keys);
        matches.end[size] = static_cast<uint32_t>(end - keys);
      }
      size += static_cast<size_t>(matches.begin[size] < matches.end[size]);
    }
  });
  matches.size = size;
}

ProbeSpec probe_spec(const PhysicalJoin& join, JoinLayouts sides, Positions keys,
                     const std::shared_ptr<BuiltRows>& built) {
  return {.kind = join.kind,
          .probes_are_left = join.build == JoinSide::Right,
          .sides = std::move(sides),
          .keys = std::move(keys),
          .residual = {join.residual.begin(), join.residual.end()},
          .test = join.test,
          .null_aware = join.null_aware,
          .mark = join.mark,
          .make_inner = [built] { return built->make_inner(); },
          .marks = built->marks()};
}

}  // namespace sextant::exec
