#include "exec/data/key_slots.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <span>

#include "exec/data/huge_pages.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

constexpr uint64_t kTagMask = 0xffff'ffff'0000'0000;
constexpr size_t kMinSlots = 64;
constexpr size_t kSlotsInCache = size_t{1} << 15U;

uint64_t* words_of(const ByteBlock& block) {
  return static_cast<uint64_t*>(static_cast<void*>(block.get()));
}

uint32_t id_in(uint64_t slot) { return static_cast<uint32_t>(slot) - 1; }

// Advances `place` to the first slot that is free or has the hash's tag, and returns that slot.
uint64_t seek_slot(const uint64_t* slots, size_t mask, uint64_t hash, uint32_t& place) {
  size_t at = place & mask;
  while (slots[at] != 0 && ((slots[at] ^ hash) & kTagMask) != 0) at = (at + 1) & mask;
  place = static_cast<uint32_t>(at);
  return slots[at];
}

// Like seek_slot, but atomically claims a free slot by storing `own` in it. The held rows never
// change, so relaxed memory order is enough. Trying the write before any read also saves a page
// fault, since a fresh page would fault once for the read and again for the write.
uint64_t take_slot(uint64_t* slots, size_t mask, uint64_t own, uint32_t& place) {
  for (size_t at = place & mask;; at = (at + 1) & mask) {
    uint64_t slot = 0;
    if (std::atomic_ref(slots[at]).compare_exchange_strong(slot, own, std::memory_order_relaxed))
      slot = own;
    if (((slot ^ own) & kTagMask) != 0) continue;
    place = static_cast<uint32_t>(at);
    return slot;
  }
}

// Compares each candidate row with the held key that its slot points to. Returns the rows that
// differ, after advancing each one's place to the next slot.
Selection reject_unequal(const Batch& held, const Batch& keys, size_t candidates,
                         KeySlots::Scratch& scratch) {
  if (candidates == 0) return {};
  uint32_t* rows = scratch.candidate_rows.data();
  uint8_t* equal = room_for(scratch.equal, candidates);
  std::fill_n(equal, candidates, 1);
  for (size_t c = 0; c < keys.columns.size(); ++c) {
    clear_distinct(keys.columns[c], {rows, candidates}, held.columns[c],
                   {scratch.candidate_ids.data(), candidates}, equal);
  }
  size_t rejected = 0;
  for (size_t i = std::find(equal, equal + candidates, 0) - equal; i < candidates; ++i) {
    if (equal[i] != 0) continue;
    ++scratch.places[rows[i]];
    rows[rejected++] = rows[i];
  }
  return {rows, rejected};
}

}  // namespace

KeySlots::KeySlots(MemoryBudget& budget) : reservation_(budget) { reserve(1); }

void KeySlots::reserve(size_t count) {
  if (count * 2 <= capacity_) return;
  check_row_count(count);
  const size_t capacity = std::bit_ceil(std::max(count * 2, kMinSlots));
  reservation_.resize(capacity * sizeof(uint64_t));
  ByteBlock block = zeroed_block(capacity * sizeof(uint64_t));
  uint64_t* slots = words_of(block);
  shift_ = std::countl_zero(uint64_t{capacity - 1});
  // A slot's place comes from the top bits of its tag, so rehashing reads the old array and writes
  // the new one sequentially.
  for (const uint64_t slot : std::span(words_of(slots_), capacity_)) {
    if (slot == 0) continue;
    size_t place = slot >> shift_;
    while (slots[place] != 0) place = (place + 1) & (capacity - 1);
    slots[place] = slot;
  }
  slots_ = std::move(block);
  capacity_ = capacity;
}

void KeySlots::insert(RowBuffer& held, const Batch& keys, const uint64_t* hashes, Selection rows,
                      uint32_t* ids, Scratch& scratch) {
  reserve(held.size() + rows.size());
  locate(hashes, keys.size, rows, scratch);
  uint64_t* slots = words_of(slots_);
  const size_t mask = capacity_ - 1;
  uint32_t* places = scratch.places.data();
  uint32_t* candidate_rows = scratch.candidate_rows.data();
  uint32_t* candidate_ids = scratch.candidate_ids.data();
  uint32_t* new_rows = room_for(scratch.new_rows, rows.size());
  while (!rows.empty()) {
    const size_t known = held.size();
    size_t added = 0;
    size_t candidates = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t row = rows[i];
      uint64_t slot = seek_slot(slots, mask, hashes[row], places[row]);
      if (slot == 0) {
        new_rows[added++] = row;
        slot = slots[places[row]] = (hashes[row] & kTagMask) | (known + added);
      } else {
        candidate_rows[candidates] = row;
        candidate_ids[candidates++] = id_in(slot);
      }
      ids[row] = id_in(slot);
    }
    held.append(keys.columns, {new_rows, added});
    rows = reject_unequal(held.rows(), keys, candidates, scratch);
  }
}

void KeySlots::enter(const Batch& held, Selection numbers, const Batch& keys, uint32_t* ids,
                     Scratch& scratch) {
  uint64_t* hashes = room_for(scratch.hashes, keys.size);
  hash_columns(keys.columns, keys.size, hashes);
  Selection rows = Selection::all(keys.size);
  locate(hashes, keys.size, rows, scratch);
  while (!rows.empty()) {
    size_t candidates = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t row = rows[i];
      const uint64_t own = (hashes[row] & kTagMask) | (numbers[row] + 1);
      const uint64_t slot = take_slot(words_of(slots_), capacity_ - 1, own, scratch.places[row]);
      ids[row] = id_in(slot);
      scratch.candidate_rows[candidates] = row;
      scratch.candidate_ids[candidates] = id_in(slot);
      candidates += static_cast<size_t>(slot != own);
    }
    rows = reject_unequal(held, keys, candidates, scratch);
  }
}

void KeySlots::find(const Batch& held, const Batch& keys, uint32_t* ids, Scratch& scratch) const {
  uint64_t* hashes = room_for(scratch.hashes, keys.size);
  hash_columns(keys.columns, keys.size, hashes);
  Selection rows = Selection::all(keys.size);
  locate(hashes, keys.size, rows, scratch);
  const uint64_t* slots = words_of(slots_);
  const size_t mask = capacity_ - 1;
  uint32_t* places = scratch.places.data();
  uint32_t* candidate_rows = scratch.candidate_rows.data();
  uint32_t* candidate_ids = scratch.candidate_ids.data();
  while (!rows.empty()) {
    size_t candidates = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint32_t row = rows[i];
      const uint64_t slot = seek_slot(slots, mask, hashes[row], places[row]);
      ids[row] = id_in(slot);  // kNoRow if the slot is free
      candidate_rows[candidates] = row;
      candidate_ids[candidates] = id_in(slot);
      candidates += static_cast<size_t>(slot != 0);
    }
    rows = reject_unequal(held, keys, candidates, scratch);
  }
}

void KeySlots::clear() {
  capacity_ = 0;
  reserve(1);
}

void KeySlots::locate(const uint64_t* hashes, size_t size, Selection rows, Scratch& scratch) const {
  uint32_t* places = room_for(scratch.places, size);
  room_for(scratch.candidate_rows, rows.size());
  room_for(scratch.candidate_ids, rows.size());
  const bool prefetch = capacity_ > kSlotsInCache;
  const uint64_t* slots = words_of(slots_);
  const unsigned shift = shift_;
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint32_t row = rows[i];
    places[row] = static_cast<uint32_t>(hashes[row] >> shift);
    if (prefetch) __builtin_prefetch(slots + places[row], 0, 2);
  }
}

}  // namespace sextant::exec
