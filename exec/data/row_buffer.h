#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/data/memory.h"
#include "optimizer/types/vector.h"

namespace sextant::exec {

using Types = std::vector<DataType>;
using Columns = std::span<const Vector>;

// The number of rows that internal loops, such as those that build a hash table, process at a time.
// A few columns of this many rows fit in the first-level cache.
inline constexpr size_t kStrideRows = 2048;

Types types_of(Columns columns);

// Throws ResourceExhausted for more than 2^31 rows, since operators number their rows in 32 bits.
void check_row_count(size_t rows);

// A growable batch that owns its rows, and charges their memory to a budget.
class RowBuffer {
 public:
  RowBuffer(std::span<const DataType> types, MemoryBudget& budget);

  size_t size() const { return view_.size; }
  size_t memory_bytes() const { return reservation_.bytes(); }
  // The rows as flat vectors, which are valid until the buffer next changes.
  const Batch& rows() const { return view_; }
  const Vector& column(size_t position) const { return view_.columns[position]; }

  void reserve(size_t rows);
  void append(Columns columns, Selection rows);
  void append(const Batch& batch) { append(batch.columns, Selection::all(batch.size)); }
  void clear();

 private:
  friend class Concatenation;

  void adopt(StringHeap heap);
  void refresh();

  std::vector<VectorBuffer> columns_;
  std::vector<StringHeap> adopted_heaps_;
  size_t adopted_bytes_ = 0;
  Batch view_;
  Reservation reservation_;
};

}  // namespace sextant::exec
