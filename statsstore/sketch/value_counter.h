#pragma once

#include <absl/container/flat_hash_map.h>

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

  explicit ValueCounter(size_t capacity) : capacity_(capacity) {}

  // `values` is kept for each new hash; it may be null, if only the hashes matter.
  void add(std::span<const uint64_t> hashes, const Vector* values, Picks picks);

  bool is_exact() const { return limit_ == UINT64_MAX; }
  // A count that is not exact means little below this.
  double noise() const { return noise_; }
  std::span<const Entry> entries() const { return entries_; }
  Vector values() const { return values_.vector(); }  // one for each entry

  // With all the hashes that are counted exactly.
  DistinctSketch sketch() const;

 private:
  void prune();

  size_t capacity_;
  uint64_t limit_ = UINT64_MAX;
  double noise_ = 0;
  absl::flat_hash_map<uint64_t, uint32_t> positions_;
  std::vector<Entry> entries_;
  VectorBuffer values_;
  // Of the batch in hand.
  std::vector<uint32_t> counted_rows_;
  std::vector<uint32_t> new_rows_;
};

// Appends the rows, with each string cut to so many characters.
void append_clipped(VectorBuffer& target, const Vector& source, Selection rows, size_t characters);

}  // namespace sextant
