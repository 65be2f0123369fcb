#pragma once

#include <vector>

#include "exec/storage/tables/table_write.h"

namespace sextant {

using RowOrder = std::vector<OrderedColumn>;

// Finds an order that the table's stored rows are in. If several hold, it prefers the declared sort
// order, then that of a key or an index, and any sorted column to a merely clustered one, whose
// equal values are adjacent.
RowOrder find_row_order(TableWrite& write, const Table& table);

// Returns the prefix of the table's `row_order` that still holds after `fresh` were appended as its
// last files.
RowOrder row_order_after_append(TableWrite& write, const Table& table, FileSpan fresh);

}  // namespace sextant
