#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "optimizer/catalog/statistics.h"
#include "optimizer/types/vector.h"

namespace sextant {

// The rows of a batch that stand for the rest, once there have been too many to count them all.
struct Picks {
  std::span<const uint8_t> picked;  // for each row
  uint64_t weight = 1;
};

// Counts the rows of each value, exactly while the values fit. From then on it keeps those with the
// lowest hashes, still exactly, and those that have been the most frequent among the picked rows.
class ValueCounter {
 public:
  struct Entry {
    uint64_t hash = 0;
    uint64_t rows = 0;
  };

  // One of the first kRareRowsPerValue rows of its value.
  struct EarlyRow {
    uint32_t row = 0;
    uint32_t entry = 0;
    uint32_t rank = 0;  // among the rows of that value
  };

  explicit ValueCounter(size_t capacity);

  // `values` is kept for each new hash; it may be null, if only the hashes matter.
  void add(std::span<const uint64_t> hashes, const Vector* values, Picks picks);

  bool is_exact() const { return limit_ == UINT64_MAX; }
  // A count that is not exact means little below this.
  double noise() const { return noise_; }
  std::span<const Entry> entries() const { return entries_; }
  Vector values() const { return values_.vector(); }  // one for each entry

  // Whether there are at most kFewValues. Until there are more, each entry keeps its position.
  bool has_few_values() const;

  // Of the last batch: the rows that made an entry, and, while the values are few, the early rows.
  Selection new_rows() const { return Selection(new_rows_); }
  std::span<const EarlyRow> early_rows() const { return early_rows_; }

  // With all the hashes that are counted exactly.
  DistinctSketch sketch() const;

 private:
  static constexpr uint32_t kNoEntry = (1U << 24U) - 1;

  struct Slot {
    uint32_t entry : 24 = kNoEntry;
    uint32_t tag : 8 = 0;  // the low bits of its hash, which spare a look at most other entries
  };

  Selection rows_to_count(std::span<const uint64_t> hashes, const Vector* values, Picks picks);
  size_t first_slot(uint64_t hash) const { return (hash * scatter_) >> slot_shift_; }
  Slot& slot_of(uint64_t hash);
  void index_entries(size_t room);
  void prune();

  size_t capacity_;
  uint64_t limit_ = UINT64_MAX;
  double noise_ = 0;
  // A hash table of the entries, with linear probing, that is at most half full.
  std::vector<Slot> slots_;
  int slot_shift_ = 0;
  uint64_t scatter_;  // odd and random, so that no file can be made to collide
  std::vector<Entry> entries_;
  VectorBuffer values_;
  // Of the batch in hand.
  std::vector<uint32_t> counted_rows_;
  std::vector<uint32_t> new_rows_;
  std::vector<EarlyRow> early_rows_;
};

// Appends the rows, with each string cut to so many characters.
void append_clipped(VectorBuffer& target, const Vector& source, Selection rows, size_t characters);

}  // namespace sextant
