#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/data/row_buffer.h"
#include "optimizer/types/vector.h"

namespace sextant::exec {

// The positions of some columns within a batch.
using Positions = std::vector<size_t>;

Positions first_positions(size_t count);

// Selects columns and rows of a batch, without copying any value. With the positions {2, 0},
// selecting the rows {1, 4} gives a batch of two rows that views columns 2 and 0 of the input.
class Selector {
 public:
  explicit Selector(Positions positions)
      : positions_(std::move(positions)), scratch_(positions_.size()) {}

  size_t width() const { return positions_.size(); }

  // Writes width() vectors to `out`. They refer to `columns`, `rows` and this object, and are valid
  // until the next call on it.
  void select(Columns columns, Selection rows, Vector* out);
  const Batch& select(Columns columns, Selection rows);
  const Batch& pick(const Batch& batch) {
    return select(batch.columns, Selection::all(batch.size));
  }
  const Batch& slice(Columns columns, size_t first, size_t count);

 private:
  Positions positions_;
  std::vector<std::vector<uint32_t>> scratch_;
  Batch batch_;
};

// Makes `out` a view of consecutive rows of every column.
const Batch& slice_into(Columns columns, size_t first, size_t count, Batch& out);

// For each row i from 1 on, sets `same[i]` to whether it equals row i - 1 in all the columns. NULL
// equals NULL here.
void compare_neighbours(Columns columns, size_t size, uint8_t* same);

// Returns the rows that have no NULL in any column. The result may refer to `scratch`.
Selection rows_without_nulls(Columns columns, size_t size, std::vector<uint32_t>& scratch);

}  // namespace sextant::exec
