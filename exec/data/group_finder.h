#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/data/batch_views.h"
#include "exec/data/key_table.h"
#include "exec/data/order_code.h"

namespace sextant::exec {

// Numbers the groups of an aggregation. Where the keys are small dictionaries or integers of narrow
// range, together they index an array of the numbers already known, and few rows are hashed.
class GroupFinder {
 public:
  GroupFinder(std::span<const DataType> types, MemoryBudget& budget);

  KeyTable& table() { return table_; }

  // Writes the group of every row, adding those that are new.
  void find(const Batch& keys, uint32_t* groups);

 private:
  bool prepare_array(const Batch& keys);
  void compute_cells(const Batch& keys, uint32_t* cells) const;

  KeyTable table_;
  Reservation reservation_;
  std::vector<CodeRange> ranges_;  // that the array covers, of each integer key
  std::vector<uint32_t> array_;
  bool array_lasts_ = false;  // a dictionary's indices mean nothing in the next batch
  bool gave_up_ = false;
  size_t rows_seen_ = 0;

  Selector unknown_keys_;
  std::vector<uint32_t> cells_;
  std::vector<uint32_t> unknown_rows_;
  std::vector<uint32_t> unknown_groups_;
};

}  // namespace sextant::exec
