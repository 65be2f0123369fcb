#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/data/row_buffer.h"

namespace sextant::exec {

// Finds keys among rows that its caller holds. NULL is a value like any other.
//
// Open addressing: a slot has the upper half of a hash and the number of a held row. A whole batch
// looks for slots with its hashes, then the keys behind those are compared a column at a time.
class KeySlots {
 public:
  // What one thread needs to search.
  struct Scratch {
    std::vector<uint64_t> hashes;
    std::vector<uint32_t> places;
    std::vector<uint32_t> candidate_rows;
    std::vector<uint32_t> candidate_ids;
    std::vector<uint32_t> new_rows;
    std::vector<uint8_t> equal;
  };

  explicit KeySlots(MemoryBudget& budget);

  void reserve(size_t count);
  void clear();

  // Writes `ids[row]` for each of `rows`, appending to `held` the keys that are new.
  void insert(RowBuffer& held, const Batch& keys, const uint64_t* hashes, Selection rows,
              uint32_t* ids, Scratch& scratch);
  // Enters the held rows `numbers`, which `keys` views, and gives each the number of the one row
  // that stands for its key. Threads may do this at once, when there is room for all their rows.
  void enter(const Batch& held, Selection numbers, const Batch& keys, uint32_t* ids,
             Scratch& scratch);
  // Writes an id for every row: kNoRow if its key is absent.
  void find(const Batch& held, const Batch& keys, uint32_t* ids, Scratch& scratch) const;

 private:
  void locate(const uint64_t* hashes, size_t size, Selection rows, Scratch& scratch) const;

  Reservation reservation_;
  ByteBlock slots_;  // of 64 bits each; 0 is free
  size_t capacity_ = 0;
  unsigned shift_ = 0;  // turns a hash into a place
};

}  // namespace sextant::exec
