#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/data/row_buffer.h"
#include "optimizer/types/vector.h"

namespace sextant::exec {

// Places of columns in a batch.
using Positions = std::vector<size_t>;

Positions first_positions(size_t count);

// Views some rows of some columns, and copies no value.
class Selector {
 public:
  explicit Selector(Positions positions)
      : positions_(std::move(positions)), scratch_(positions_.size()) {}

  size_t width() const { return positions_.size(); }

  // Writes width() views of `columns`, `rows` and this object, good until its next call.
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

// Sets `same[i]` to whether row i is not distinct from row i - 1, for i from 1.
void compare_neighbours(Columns columns, size_t size, uint8_t* same);

// The rows with no NULL in any column; they may view `scratch`.
Selection rows_without_nulls(Columns columns, size_t size, std::vector<uint32_t>& scratch);

}  // namespace sextant::exec
