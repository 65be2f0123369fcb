#pragma once

#include <optional>
#include <span>
#include <vector>

#include "exec/storage/tables/table_write.h"

// Finds repeated values. `fresh` are the files that the current write has made. The table's other
// files are known to have no repeat among themselves, so a small write needs only to check its own
// rows, against each other and against those files.

namespace sextant {

// Returns a key value that two rows share, if there is one. A key that contains a NULL equals no
// other.
std::optional<std::vector<Value>> find_duplicate_key(TableWrite& write, const Table& table,
                                                     FileSpan fresh, std::span<const Ordinal> key);

// Whether equal values of the column are sure to be adjacent. `fresh` are the table's last files.
bool is_clustered(TableWrite& write, const Table& table, FileSpan fresh, Ordinal column);

}  // namespace sextant
