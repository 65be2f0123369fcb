#include "exec/data/batch_views.h"

#include <algorithm>
#include <numeric>

#include "optimizer/types/vector_ops.h"

namespace sextant::exec {

Positions first_positions(size_t count) {
  Positions positions(count);
  std::ranges::iota(positions, 0);
  return positions;
}

void Selector::select(Columns columns, Selection rows, Vector* out) {
  // Columns that came through the same filter or join share one array of dictionary indices. That
  // array is composed with `rows` only once, and the result is shared too.
  const uint32_t* last_indices = nullptr;
  const uint32_t* last_composed = nullptr;
  for (size_t i = 0; i < positions_.size(); ++i) {
    const Vector& column = columns[positions_[i]];
    if (column.is_dictionary() && column.indices() == last_indices) {
      out[i] = Vector::dictionary(column.entries(), last_composed, rows.size());
      continue;
    }
    out[i] = column.select(rows, scratch_[i]);
    if (column.is_dictionary() && out[i].is_dictionary()) {
      last_indices = column.indices();
      last_composed = out[i].indices();
    }
  }
}

const Batch& Selector::select(Columns columns, Selection rows) {
  batch_.columns.resize(width());
  batch_.size = rows.size();
  select(columns, rows, batch_.columns.data());
  return batch_;
}

const Batch& Selector::slice(Columns columns, size_t first, size_t count) {
  batch_.columns.resize(width());
  batch_.size = count;
  for (size_t i = 0; i < width(); ++i) {
    batch_.columns[i] = columns[positions_[i]].slice(first, count);
  }
  return batch_;
}

const Batch& slice_into(Columns columns, size_t first, size_t count, Batch& out) {
  out.columns.resize(columns.size());
  out.size = count;
  for (size_t i = 0; i < columns.size(); ++i) out.columns[i] = columns[i].slice(first, count);
  return out;
}

void compare_neighbours(Columns columns, size_t size, uint8_t* same) {
  if (size < 2) return;
  const Selection pairs = Selection::all(size - 1);
  std::fill_n(same + 1, size - 1, 1);
  for (const Vector& column : columns) {
    clear_distinct(column.slice(1, size - 1), pairs, column, pairs, same + 1);
  }
}

Selection rows_without_nulls(Columns columns, size_t size, std::vector<uint32_t>& scratch) {
  Selection rows = Selection::all(size);
  for (const Vector& column : columns) {
    if (column.may_have_nulls()) rows = select_valid(column, rows, room_for(scratch, size));
  }
  return rows;
}

}  // namespace sextant::exec
