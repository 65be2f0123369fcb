#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/data/batch_views.h"
#include "exec/data/key_table.h"
#include "exec/data/order_code.h"

namespace sextant::exec {

// Maps each row's grouping keys to a group number, counting from 0.
//
// If the keys are small dictionaries or integers of narrow range, they are combined into an index
// into an array of group numbers, and a row is hashed only if its cell is still empty. Two keys
// that span 1..12 and 1..31 need 13 * 32 cells, since each may also be NULL.
class GroupFinder {
 public:
  GroupFinder(std::span<const DataType> types, MemoryBudget& budget);

  KeyTable& table() { return table_; }

  // Writes the group number of every row to `groups`, creating groups for new keys.
  void find(const Batch& keys, uint32_t* groups);

 private:
  bool prepare_array(const Batch& keys);
  void compute_cells(const Batch& keys, uint32_t* cells) const;

  KeyTable table_;
  Reservation reservation_;
  std::vector<CodeRange> ranges_;  // for each integer key, the values that the array covers
  std::vector<uint32_t> array_;
  // Whether the array's cells stay valid for the next batch. They do not if a key is a dictionary,
  // whose indices may then stand for other values.
  bool array_lasts_ = false;
  bool gave_up_ = false;
  size_t rows_seen_ = 0;

  Selector unknown_keys_;
  std::vector<uint32_t> cells_;
  std::vector<uint32_t> unknown_rows_;
  std::vector<uint32_t> unknown_groups_;
};

}  // namespace sextant::exec
