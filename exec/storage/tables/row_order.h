#pragma once

#include <vector>

#include "exec/storage/tables/table_write.h"

namespace sextant {

using RowOrder = std::vector<OrderedColumn>;

// An order that all the table's rows have. Of several, it prefers the declared one, then that of a
// key or an index, and any sorted column to a clustered one.
RowOrder find_row_order(TableWrite& write, const Table& table);

// Returns the prefix of the table's `row_order` that still holds after `fresh` were appended as its
// last files.
RowOrder row_order_after_append(TableWrite& write, const Table& table, FileSpan fresh);

}  // namespace sextant
