#pragma once

#include <span>

#include "exec/storage/tables/table_write.h"

namespace sextant {

bool have_same_types(std::span<const Column> a, std::span<const Column> b);

// The next version of a table, rewritten so that its columns have the types of `columns`. Throws
// FailedPrecondition if that would change a stored value.
Table retype(TableWrite& write, const Table& table, std::span<const Column> columns);

}  // namespace sextant
