#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/data/row_buffer.h"

namespace sextant::exec {

// Numbers distinct keys from 0. NULL is a value like any other.
//
// Open addressing: a slot holds the upper half of a hash and a number. A whole batch looks for
// slots with its hashes, then the keys behind those are compared a column at a time.
class KeyTable {
 public:
  // What one thread needs to search.
  struct Scratch {
    std::vector<uint64_t> hashes;
    std::vector<uint32_t> places;
    std::vector<uint32_t> candidate_rows;
    std::vector<uint32_t> candidate_ids;
    std::vector<uint8_t> equal;
  };

  KeyTable(std::span<const DataType> types, MemoryBudget& budget);

  size_t size() const { return keys_.size(); }
  // By number.
  const Batch& keys() const { return keys_.rows(); }

  void reserve(size_t count);
  // Writes `ids[row]` for each of `rows`, adding the keys that are new.
  void insert(const Batch& keys, Selection rows, uint32_t* ids);
  // As above, for a caller that has hash_columns() of all the rows already.
  void insert(const Batch& keys, const uint64_t* hashes, Selection rows, uint32_t* ids);
  // Writes an id for every row: kNoRow if its key is absent.
  void find(const Batch& keys, uint32_t* ids, Scratch& scratch) const;
  void clear();

 private:
  void locate(const uint64_t* hashes, size_t size, Selection rows, Scratch& scratch) const;
  Selection reject_unequal(const Batch& keys, size_t candidates, Scratch& scratch) const;

  RowBuffer keys_;
  Reservation reservation_;
  std::vector<uint64_t> slots_;  // 0 is free
  unsigned shift_ = 0;           // turns a hash into a place
  Scratch scratch_;
  std::vector<uint32_t> new_rows_;
};

}  // namespace sextant::exec
