#pragma once

#include "exec/storage/tables/table_write.h"

// Checks a table's constraints. A NULL in a NOT NULL column throws InvalidArgument, and a duplicate
// key throws AlreadyExists.

namespace sextant {

// `rows` has all the table's columns.
void check_not_null(const Table& table, const Batch& rows);

// `fresh` are the table's files that the current write has made. The other files are known to hold
// no duplicates among themselves.
void check_key(TableWrite& write, const Table& table, FileSpan fresh, const UniqueKey& key);

// Checks the stored rows against the constraints that `after` has and `before` did not.
void check_new_constraints(TableWrite& write, const Table& before, const Table& after);

}  // namespace sextant
