#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "exec/data/key_slots.h"

namespace sextant::exec {

// Numbers distinct keys from 0, and keeps a copy of each. NULL is a value like any other.
class KeyTable {
 public:
  using Scratch = KeySlots::Scratch;

  KeyTable(std::span<const DataType> types, MemoryBudget& budget)
      : keys_(types, budget), slots_(budget) {}

  size_t size() const { return keys_.size(); }
  // By number.
  const Batch& keys() const { return keys_.rows(); }

  void reserve(size_t count) { slots_.reserve(count); }
  // Writes `ids[row]` for each of `rows`, adding the keys that are new.
  void insert(const Batch& keys, Selection rows, uint32_t* ids);
  // As above, for a caller that has hash_columns() of all the rows already.
  void insert(const Batch& keys, const uint64_t* hashes, Selection rows, uint32_t* ids) {
    slots_.insert(keys_, keys, hashes, rows, ids, scratch_);
  }
  // Writes an id for every row: kNoRow if its key is absent.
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
