#include "statsstore/sketch/value_counter.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <bit>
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
  views.take(source, rows);
  for (StringRef& text : std::span(views.values<StringRef>(), views.size())) {
    if (text.size() > characters) text = StringRef(clipped(text.view(), source.type(), characters));
  }
  target.append(views.vector());
}

ValueCounter::ValueCounter(size_t capacity)
    : capacity_(capacity), scatter_(absl::HashOf(capacity) | 1U) {}

bool ValueCounter::has_few_values() const { return is_exact() && entries_.size() <= kFewValues; }

Selection ValueCounter::rows_to_count(std::span<const uint64_t> hashes, const Vector* values,
                                      Picks picks) {
  const bool has_nulls = values != nullptr && values->may_have_nulls();
  if (is_exact() && !has_nulls) return Selection::all(hashes.size());
  counted_rows_.resize(hashes.size());
  size_t count = 0;
  for (uint32_t row = 0; row < hashes.size(); ++row) {
    counted_rows_[count] = row;
    if (has_nulls && values->is_null(row)) continue;
    count += static_cast<size_t>(hashes[row] <= limit_) | picks.picked[row];
  }
  return {counted_rows_.data(), count};
}

// The slot of the hash's entry, or the empty one where it belongs.
inline ValueCounter::Slot& ValueCounter::slot_of(uint64_t hash) {
  const auto tag = static_cast<uint8_t>(hash);
  for (size_t at = first_slot(hash);; at = (at + 1) & (slots_.size() - 1)) {
    Slot& slot = slots_[at];
    if (slot.entry == kNoEntry || (slot.tag == tag && entries_[slot.entry].hash == hash))
      return slot;
  }
}

void ValueCounter::index_entries(size_t room) {
  slots_.assign(std::bit_ceil(2 * std::max<size_t>(room, 1)), {});
  slot_shift_ = std::countl_zero(slots_.size()) + 1;
  for (uint32_t i = 0; i < entries_.size(); ++i) {
    const uint64_t hash = entries_[i].hash;
    slot_of(hash) = {i, static_cast<uint8_t>(hash)};
  }
}

void ValueCounter::add(std::span<const uint64_t> hashes, const Vector* values, Picks picks) {
  const Selection rows = rows_to_count(hashes, values, picks);
  if (const size_t room = entries_.size() + rows.size(); 2 * room > slots_.size())
    index_entries(room);
  const uint64_t early = has_few_values() ? kRareRowsPerValue : 0;
  const uint64_t limit = limit_;
  // Slots are prefetched, since the hash tables of all columns together far exceed the CPU's cache.
  constexpr size_t kRowsAhead = 16;
  const size_t prefetched = early == 0 && rows.size() > kRowsAhead ? rows.size() - kRowsAhead : 0;
  new_rows_.clear();
  early_rows_.clear();
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i < prefetched) __builtin_prefetch(&slots_[first_slot(hashes[rows[i + kRowsAhead]])]);
    const uint32_t row = rows[i];
    const uint64_t hash = hashes[row];
    Slot& slot = slot_of(hash);
    if (slot.entry == kNoEntry) {
      slot = {static_cast<uint32_t>(entries_.size()), static_cast<uint8_t>(hash)};
      entries_.push_back({hash});
      new_rows_.push_back(row);
    }
    uint64_t& count = entries_[slot.entry].rows;
    if (count < early) early_rows_.push_back({row, slot.entry, static_cast<uint32_t>(count)});
    count += hash <= limit ? 1 : picks.weight;
  }
  // A count that rests on eight picked rows has a standard error of about a third.
  if (!is_exact() && picks.weight > 1) noise_ = 8 * static_cast<double>(picks.weight);
  if (values != nullptr) {
    if (values_.size() == 0) values_ = VectorBuffer(values->type());
    // Strings keep one character more than a summary may list, so that a value that was cut is
    // still recognized as too long.
    append_clipped(values_, *values, Selection(new_rows_), kMostListedCharacters + 1);
  }
  if (entries_.size() > capacity_) prune();
}

// Shrinks the entries to half the capacity: a quarter with the lowest hashes, and a quarter with
// the highest counts among the rest.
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
  for (uint32_t i = 0; i < kept.size(); ++i) entries_[i] = entries_[kept[i]];
  entries_.resize(kept.size());
  index_entries(slots_.size() / 2);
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
