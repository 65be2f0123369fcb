#pragma once

#include <string>

#include "optimizer/catalog/table.h"

// Keeps a table's keys, indexes and layout consistent when a column is dropped, retyped or renamed.

namespace sextant {

// Also drops the keys, indexes and column groups that include the column, and a hash distribution
// that uses it. The sort order is cut off before the column. Throws FailedPrecondition if the table
// is partitioned by the column.
void drop_column(Table& table, Ordinal column);

// Prepares for a change of the column's type, by removing what was true only of the old values: the
// order of rows from this column on, and indexes whose SQL text mentions it. Throws
// FailedPrecondition if the table is partitioned by the column.
void prepare_type_change(Table& table, Ordinal column);

void rename_column(Table& table, Ordinal column, std::string name);

// Updates the foreign keys of `child` after the table that they refer to has changed from `before`
// to `after`. A foreign key refers to columns by name, so it follows a rename. It is dropped if a
// referenced column is gone or has new values. Returns whether anything changed.
bool follow_referenced_columns(Table& child, const Table& before, const Table& after);

}  // namespace sextant
