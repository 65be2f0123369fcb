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
  Vector values;  // flat
  SortKey key;
};
using SortColumns = std::span<const SortColumn>;

// Of rows of two batches that are sorted alike.
std::weak_ordering compare_in_order(SortColumns a, size_t a_row, SortColumns b, size_t b_row);

// Sorts row numbers. Rows that tie keep their order. `check` is called now and then, and may throw.
void sort_rows(SortColumns columns, std::span<uint32_t> rows, MemoryBudget& budget,
               const std::function<void()>& check = {});

// The numbers of all the rows, sorted.
std::vector<uint32_t> sorted_rows(SortColumns columns, size_t size, MemoryBudget& budget);

// Rows cut into parts that can be sorted apart: each part sorts before the next, and rows that
// agree on the leading column are in one.
struct SortParts {
  std::vector<uint32_t> rows;
  std::vector<size_t> starts;  // of each part, and the end

  size_t count() const { return starts.size() - 1; }
  std::span<uint32_t> part(size_t i) {
    return std::span(rows).subspan(starts[i], starts[i + 1] - starts[i]);
  }
};

// With no columns there is one part.
SortParts split_for_sorting(SortColumns columns, size_t size);

}  // namespace sextant::exec
