#include "statsstore/sketch/value_counter.h"

#include <algorithm>
#include <numeric>

#include "statsstore/sketch/size_limits.h"
#include "statsstore/sketch/value_lists.h"

namespace sextant {

void append_clipped(VectorBuffer& target, const Vector& source, Selection rows, size_t characters) {
  if (rows.empty()) return;
  if (source.type().representation() != Representation::String) {
    target.append(source, rows);
    return;
  }
  VectorBuffer views(source.type());
  views.gather(source, rows);
  for (StringRef& text : std::span(views.values<StringRef>(), views.size())) {
    if (text.size() > characters) text = StringRef(clipped(text.view(), source.type(), characters));
  }
  target.append(views.vector());
}

void ValueCounter::add(std::span<const uint64_t> hashes, const Vector* values, Picks picks) {
  const bool has_nulls = values != nullptr && values->may_have_nulls();
  counted_rows_.resize(hashes.size());
  size_t count = 0;
  for (uint32_t row = 0; row < hashes.size(); ++row) {
    counted_rows_[count] = row;
    count += static_cast<size_t>(hashes[row] <= limit_) | picks.picked[row];
  }
  // The tables of all columns together are far larger than the processor's cache.
  constexpr size_t kRowsAhead = 8;
  const bool is_large = entries_.size() > kMostSketchHashes;
  new_rows_.clear();
  for (size_t i = 0; i < count; ++i) {
    if (is_large && i + kRowsAhead < count)
      positions_.prefetch(hashes[counted_rows_[i + kRowsAhead]]);
    const uint32_t row = counted_rows_[i];
    if (has_nulls && values->is_null(row)) continue;
    const uint64_t hash = hashes[row];
    const auto [position, is_new] = positions_.try_emplace(hash, entries_.size());
    if (is_new) {
      entries_.push_back({hash});
      new_rows_.push_back(row);
    }
    entries_[position->second].rows += hash <= limit_ ? 1 : picks.weight;
  }
  // Eight picks put a count within about a third of the truth.
  if (!is_exact() && picks.weight > 1) noise_ = 8 * static_cast<double>(picks.weight);
  if (values != nullptr) {
    if (values_.size() == 0) values_ = VectorBuffer(values->type());
    // One more than can be listed, so that a value that was cut is still seen to be too long.
    append_clipped(values_, *values, Selection(new_rows_), kMostListedCharacters + 1);
  }
  if (entries_.size() > capacity_) prune();
}

// Keeps a quarter by hash and a quarter by count.
void ValueCounter::prune() {
  const auto quarter = static_cast<std::ptrdiff_t>(capacity_ / 4);
  std::vector<uint32_t> kept(entries_.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::nth_element(kept, kept.begin() + quarter, {},
                           [&](uint32_t i) { return entries_[i].hash; });
  limit_ = std::min(limit_, entries_[kept[quarter]].hash - 1);
  std::ranges::nth_element(kept.begin() + quarter, kept.begin() + (2 * quarter), kept.end(),
                           std::greater{},
                           [&](uint32_t i) { return std::pair(entries_[i].rows, i); });
  std::vector<uint8_t> stays(entries_.size());
  for (const uint32_t i : std::span(kept).first(2 * quarter)) stays[i] = 1;
  kept.clear();
  for (uint32_t i = 0; i < stays.size(); ++i) {
    if (stays[i] != 0) kept.push_back(i);
  }

  if (values_.size() > 0) {
    VectorBuffer values(values_.type());
    values.append(values_.vector(), Selection(kept));
    values_ = std::move(values);
  }
  positions_.erase(positions_.begin(), positions_.end());  // unlike clear(), keeps its memory
  for (uint32_t i = 0; i < kept.size(); ++i) {
    entries_[i] = entries_[kept[i]];
    positions_.emplace(entries_[i].hash, i);
  }
  entries_.resize(kept.size());
}

DistinctSketch ValueCounter::sketch() const {
  std::vector<Entry> exact;
  std::ranges::copy_if(entries_, std::back_inserter(exact),
                       [&](const Entry& entry) { return entry.hash <= limit_; });
  std::ranges::sort(exact, {}, &Entry::hash);
  DistinctSketch sketch{.limit = limit_};
  for (const Entry& entry : exact) {
    sketch.hashes.push_back(entry.hash);
    sketch.rows.push_back(entry.rows);
  }
  return sketch;
}

}  // namespace sextant
