#pragma once

#include <optional>
#include <span>
#include <vector>

#include "exec/storage/tables/table_write.h"

// Finds values that occur twice. `fresh` are those of the table's files that a write has made; the
// others are known to have no repeat among themselves, so the cost follows the fresh rows.

namespace sextant {

// A key that two rows have. One with a NULL in it equals no other.
std::optional<std::vector<Value>> find_duplicate_key(TableWrite& write, const Table& table,
                                                     FileSpan fresh, std::span<const Ordinal> key);

// Whether equal values of the column are sure to be adjacent. `fresh` are the table's last files.
bool is_clustered(TableWrite& write, const Table& table, FileSpan fresh, Ordinal column);

}  // namespace sextant
