#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/data/row_buffer.h"

namespace sextant::exec {

// The slot array of a hash table whose keys are stored by the caller, in the rows `held`. A key's
// id is the number of its held row. NULL is a value like any other.
//
// It uses open addressing. A slot has the upper half of a key's hash, called its tag, and the key's
// id plus one. A whole batch of keys first finds candidate slots by tag, and is then compared with
// the held keys a column at a time. Keys that differ from their candidate search on from the next
// slot.
class KeySlots {
 public:
  // The working memory of one thread's searches.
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

  // Sets `ids[row]` to the key's id for each of `rows`, and appends new keys to `held`.
  void insert(RowBuffer& held, const Batch& keys, const uint64_t* hashes, Selection rows,
              uint32_t* ids, Scratch& scratch);
  // Adds rows that are already in `held`. `numbers` are their row numbers, and `keys` is a view of
  // just those rows. Sets `ids[i]` to the number of the first row to have been added with the same
  // key as row i of `keys`. Threads may call this at once, provided that reserve() has made room
  // for all their rows.
  void enter(const Batch& held, Selection numbers, const Batch& keys, uint32_t* ids,
             Scratch& scratch);
  // Sets `ids[row]` to the key's id for every row, or to kNoRow if the key is absent.
  void find(const Batch& held, const Batch& keys, uint32_t* ids, Scratch& scratch) const;

 private:
  void locate(const uint64_t* hashes, size_t size, Selection rows, Scratch& scratch) const;

  Reservation reservation_;
  ByteBlock slots_;  // 64 bits for each slot; 0 marks a free one
  size_t capacity_ = 0;
  unsigned shift_ = 0;  // `hash >> shift_` is the first slot to try
};

}  // namespace sextant::exec
