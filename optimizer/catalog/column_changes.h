#pragma once

#include <string>

#include "optimizer/catalog/table.h"

// Keeps the rest of a declaration true while its columns change.

namespace sextant {

// Keys, indexes and column groups that have the column go with it, as do the distribution by it and
// the sort order from it on. Throws FailedPrecondition if it partitions the table.
void drop_column(Table& table, Ordinal column);

// Before its type changes: removes what held of the old values alone. Throws FailedPrecondition if
// it partitions the table.
void release_column(Table& table, Ordinal column);

void rename_column(Table& table, Ordinal column, std::string name);

// A foreign key names the columns that it refers to. Gives those of `child` the names that the
// columns of `before` have in `after`, and drops those whose columns are gone or have new values.
// Gives whether anything changed.
bool follow_referenced_columns(Table& child, const Table& before, const Table& after);

}  // namespace sextant
