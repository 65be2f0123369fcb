#pragma once

#include "exec/storage/tables/table_write.h"

// A NULL where none may be throws InvalidArgument, and a duplicate key AlreadyExists.

namespace sextant {

// `rows` has all the table's columns.
void check_not_null(const Table& table, const Batch& rows);

// `fresh` are those of the table's files that a write has made.
void check_key(TableWrite& write, const Table& table, FileSpan fresh, const UniqueKey& key);

// Checks on the rows whatever `after` promises and `before` did not.
void check_new_constraints(TableWrite& write, const Table& before, const Table& after);

}  // namespace sextant
