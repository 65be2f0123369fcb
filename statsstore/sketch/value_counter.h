#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "optimizer/catalog/statistics.h"
#include "optimizer/types/vector.h"

namespace sextant {

// A random subset of a batch's rows, from which frequent values are estimated once there are too
// many values to count exactly. With a `weight` of 4, about one row in four is picked, and each
// counts as four.
struct Picks {
  std::span<const uint8_t> picked;  // 1 or 0 for each row
  uint64_t weight = 1;
};

// Counts the rows of each value of a column, in bounded memory. All counts are exact until there
// are more than `capacity` distinct values. From then on the counter keeps two kinds of values:
// those with the lowest hashes, which it still counts exactly for the distinct sketch, and those
// that have been the most frequent among the picked rows, whose counts are estimates.
class ValueCounter {
 public:
  struct Entry {
    uint64_t hash = 0;
    uint64_t rows = 0;
  };

  // A row that is among the first kRareRowsPerValue to have its value.
  struct EarlyRow {
    uint32_t row = 0;
    uint32_t entry = 0;
    uint32_t rank = 0;  // how many earlier rows have the same value
  };

  explicit ValueCounter(size_t capacity);

  // For each new hash, the counter keeps the row's value from `values`. That argument may be null
  // if only the hashes matter.
  void add(std::span<const uint64_t> hashes, const Vector* values, Picks picks);

  bool is_exact() const { return limit_ == UINT64_MAX; }
  // Estimated counts below this number are too noisy to use.
  double noise() const { return noise_; }
  std::span<const Entry> entries() const { return entries_; }
  Vector values() const { return values_.vector(); }  // one for each entry

  // Whether there are at most kFewValues distinct values. While that holds, each entry keeps its
  // index.
  bool has_few_values() const;

  // These describe the last batch: the rows that created an entry, and, while has_few_values()
  // holds, the early rows.
  Selection new_rows() const { return Selection(new_rows_); }
  std::span<const EarlyRow> early_rows() const { return early_rows_; }

  // Returns a distinct sketch of all the hashes that are counted exactly.
  DistinctSketch sketch() const;

 private:
  static constexpr uint32_t kNoEntry = (1U << 24U) - 1;

  struct Slot {
    uint32_t entry : 24 = kNoEntry;
    uint32_t tag : 8 = 0;  // the hash's low bits, which rule out most other entries unread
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
  uint64_t scatter_;  // a random odd multiplier, so that crafted data cannot force collisions
  std::vector<Entry> entries_;
  VectorBuffer values_;
  // Rows of the current batch.
  std::vector<uint32_t> counted_rows_;
  std::vector<uint32_t> new_rows_;
  std::vector<EarlyRow> early_rows_;
};

// Appends the selected rows, with each string cut to at most `characters` characters.
void append_clipped(VectorBuffer& target, const Vector& source, Selection rows, size_t characters);

}  // namespace sextant
