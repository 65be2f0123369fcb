#include "exec/operators/pair_finder.h"

#include <algorithm>

namespace sextant::exec {
namespace {

Positions positions_among(const Layout& layout, const ColumnSet& columns) {
  Positions positions;
  for (size_t i = 0; i < layout.size(); ++i) {
    if (layout[i] != kNoColumn && columns.contains(layout[i])) positions.push_back(i);
  }
  return positions;
}

}  // namespace

void InnerViews::fetch(Columns source, std::span<const size_t> columns, Selection rows,
                       bool has_missing, Vector* out) {
  while (copies_.size() < source.size()) copies_.emplace_back(source[copies_.size()].type());
  scratch_.resize(source.size());
  for (const size_t column : columns) {
    if (has_missing) copies_[column].take_or_null(source[column], rows);
    *out++ = has_missing ? copies_[column].vector() : source[column].select(rows, scratch_[column]);
  }
}

PairColumns::PairColumns(const JoinLayouts& sides, const ColumnSet& columns)
    : probe_(positions_among(sides.probe, columns)), inner_(positions_among(sides.inner, columns)) {
  batch_.columns.resize(probe_.width() + inner_.size());
}

Layout PairColumns::layout(const JoinLayouts& sides, const ColumnSet& columns) {
  Layout layout;
  for (const Layout* side : {&sides.probe, &sides.inner}) {
    for (const size_t i : positions_among(*side, columns)) layout.push_back((*side)[i]);
  }
  return layout;
}

const Batch& PairColumns::view(const Batch& probe, InnerRows& inner, const Pairs& pairs) {
  batch_.size = pairs.size();
  if (batch_.size == 0) return batch_;
  probe_.select(probe.columns, pairs.probes, batch_.columns.data());
  inner.fetch(inner_, pairs.rows, pairs.has_missing, batch_.columns.data() + probe_.width());
  return batch_;
}

PairFinder::PairFinder(const QueryContext& context, std::unique_ptr<InnerRows> inner,
                       const JoinLayouts& sides, Positions keys, ExprList conditions)
    : batch_rows_(context.batch_rows()),
      inner_(std::move(inner)),
      key_selector_(std::move(keys)),
      tested_(sides, columns_of(conditions)) {
  if (conditions.empty()) return;
  conditions_.emplace(conditions, PairColumns::layout(sides, columns_of(conditions)),
                      context.now());
}

void PairFinder::start(const Batch& probe) {
  probe_ = &probe;
  keys_ = &key_selector_.pick(probe);
  inner_->find(*keys_, matches_);
  cursor_ = 0;
}

Pairs PairFinder::next(uint32_t quota) {
  if (matches_.one_each) {
    const size_t size = matches_.size - std::exchange(cursor_, matches_.size);
    return {size == probe_->size ? Selection::all(size) : Selection(matches_.probes.data(), size),
            {matches_.begin.data(), size}};
  }
  // Most probe rows have few matches. Always writing this many pairs, needed or not, avoids an
  // unpredictable branch.
  constexpr uint32_t kRowsAtOnce = 8;
  uint32_t* probes = room_for(probes_, batch_rows_ + kRowsAtOnce);
  uint32_t* rows = room_for(rows_, batch_rows_ + kRowsAtOnce);
  uint32_t* begins = matches_.begin.data();
  const uint32_t* ends = matches_.end.data();
  size_t cursor = cursor_;
  size_t size = 0;
  while (cursor < matches_.size && size < batch_rows_) {
    const uint32_t probe = matches_.probes[cursor];
    const uint32_t begin = begins[cursor];
    const uint32_t wanted = std::min(ends[cursor] - begin, quota);
    const auto count = static_cast<uint32_t>(std::min<size_t>(wanted, batch_rows_ - size));
    for (uint32_t done = 0; done < count; done += kRowsAtOnce) {
      std::fill_n(probes + size + done, kRowsAtOnce, probe);
      uint32_t* places = rows + size + done;
      for (uint32_t i = 0; i < kRowsAtOnce; ++i) places[i] = begin + done + i;
    }
    size += count;
    begins[cursor] = begin + count;
    if (count == wanted || quota != kNoRow) ++cursor;
  }
  cursor_ = cursor;
  if (const uint32_t* listed = matches_.rows) {
    for (size_t i = 0; i < size; ++i) rows[i] = listed[rows[i]];
  }
  return {{probes, size}, {rows, size}};
}

void PairFinder::start_round(const uint8_t* settled) {
  size_t size = 0;
  for (size_t i = 0; i < matches_.size && !matches_.one_each; ++i) {
    const uint32_t probe = matches_.probes[size] = matches_.probes[i];
    const uint32_t begin = matches_.begin[size] = matches_.begin[i];
    const uint32_t end = matches_.end[size] = matches_.end[i];
    size += static_cast<size_t>(begin < end) & static_cast<size_t>(settled[probe] == 0);
  }
  matches_.size = size;
  cursor_ = 0;
}

Pairs PairFinder::keep(const Pairs& pairs, Selection which) {
  if (which.size() == pairs.size()) return pairs;
  uint32_t* probes = room_for(probes_, which.size());
  uint32_t* rows = room_for(rows_, which.size());
  for (size_t i = 0; i < which.size(); ++i) {
    probes[i] = pairs.probes[which[i]];
    rows[i] = pairs.rows[which[i]];
  }
  return {{probes, which.size()}, {rows, which.size()}};
}

Pairs PairFinder::keep_passing(const Pairs& pairs) {
  if (!conditions_ || pairs.size() == 0) return pairs;
  return keep(pairs, conditions_->select(tested_.view(*probe_, *inner_, pairs)));
}

}  // namespace sextant::exec
