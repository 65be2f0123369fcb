#pragma once

#include <span>

#include "exec/storage/tables/table_write.h"

namespace sextant {

// The kinds of change that occur between adjacent rows of a column. The values 1, 1, 2, NULL set
// `stays`, `rises` and `enters_null`, so they are sorted ascending with NULLs last.
struct Steps {
  bool rises = false;
  bool falls = false;
  bool leaves_null = false;
  bool enters_null = false;
  bool stays = false;

  bool moves() const { return rises || falls || leaves_null || enters_null; }
  bool is_sorted() const { return !(rises && falls) && !(leaves_null && enters_null); }
};

// Finds the steps of the last of `columns`, comparing only adjacent rows that are equal in the
// other columns. It stops as soon as the column proves not to be sorted.
Steps find_steps(const TableWrite& write, const Table& table, FileSpan files,
                 std::span<const Ordinal> columns);

}  // namespace sextant
