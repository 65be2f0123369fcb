#pragma once

#include <span>

#include "exec/storage/tables/table_write.h"

namespace sextant {

// What a column does from one row to the next.
struct Steps {
  bool rises = false;
  bool falls = false;
  bool leaves_null = false;
  bool enters_null = false;
  bool stays = false;

  bool moves() const { return rises || falls || leaves_null || enters_null; }
  bool is_sorted() const { return !(rises && falls) && !(leaves_null && enters_null); }
};

// The steps of the last of `columns`, between neighbours that agree on the others. It stops early
// if the column is not sorted.
Steps find_steps(const TableWrite& write, const Table& table, FileSpan files,
                 std::span<const Ordinal> columns);

}  // namespace sextant
