#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "exec/data/key_slots.h"

namespace sextant::exec {

// A hash table that gives each distinct key an id, counting from 0, and keeps a copy of the key.
// NULL is a value like any other.
class KeyTable {
 public:
  using Scratch = KeySlots::Scratch;

  KeyTable(std::span<const DataType> types, MemoryBudget& budget)
      : keys_(types, budget), slots_(budget) {}

  size_t size() const { return keys_.size(); }
  // The distinct keys. Row i is the key whose id is i.
  const Batch& keys() const { return keys_.rows(); }

  void reserve(size_t count) { slots_.reserve(count); }
  // Sets `ids[row]` to the key's id for each of `rows`, adding the keys that are new.
  void insert(const Batch& keys, Selection rows, uint32_t* ids);
  // As above, for a caller that has already computed hash_columns() for all the rows of `keys`.
  void insert(const Batch& keys, const uint64_t* hashes, Selection rows, uint32_t* ids) {
    slots_.insert(keys_, keys, hashes, rows, ids, scratch_);
  }
  // Sets `ids[row]` to the key's id for every row, or to kNoRow if the key is absent.
  void find(const Batch& keys, uint32_t* ids, Scratch& scratch) const {
    slots_.find(keys_.rows(), keys, ids, scratch);
  }
  void clear();

 private:
  RowBuffer keys_;
  KeySlots slots_;
  Scratch scratch_;
};

}  // namespace sextant::exec
