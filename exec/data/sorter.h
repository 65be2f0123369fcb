#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "exec/data/memory.h"
#include "optimizer/ir/operators.h"
#include "optimizer/types/vector.h"

namespace sextant::exec {

struct SortColumn {
  Vector values;  // must be flat
  SortKey key;
};
using SortColumns = std::span<const SortColumn>;

// Compares a row of `a` with a row of `b` in sort order. Both must have the same sort keys.
std::weak_ordering compare_in_order(SortColumns a, size_t a_row, SortColumns b, size_t b_row);

// Sorts row numbers. Rows that tie keep their order. `check` is called now and then, and may throw.
void sort_rows(SortColumns columns, std::span<uint32_t> rows, MemoryBudget& budget,
               const std::function<void()>& check = {});

// Returns the row numbers from 0 to size - 1, in sort order.
std::vector<uint32_t> sorted_rows(SortColumns columns, size_t size, MemoryBudget& budget);

// Row numbers, range-partitioned into parts that can be sorted independently. All the rows of a
// part sort before those of the next, and rows that are equal in the first sort column are in the
// same part.
struct SortParts {
  std::vector<uint32_t> rows;
  std::vector<size_t> starts;  // where each part begins in `rows`, and then rows.size()

  size_t count() const { return starts.size() - 1; }
  std::span<uint32_t> part(size_t i) {
    return std::span(rows).subspan(starts[i], starts[i + 1] - starts[i]);
  }
};

// Partitions `size` rows. If `columns` is empty, all the rows form one part.
SortParts split_for_sorting(SortColumns columns, size_t size);

}  // namespace sextant::exec
