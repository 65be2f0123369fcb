#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "optimizer/catalog/table.h"

// The invariants of every table in a catalog, however it was declared.

namespace sextant {

inline constexpr size_t kMaxTableColumns = 4096;
inline constexpr size_t kMaxNameBytes = 255;

// The column with exactly that name, or else the first whose name differs only in case.
std::optional<Ordinal> find_column(const Table& table, std::string_view name);
// Like find_column, but throws NotFound, and suggests a similar name, if there is no such column.
Ordinal column_named(const Table& table, std::string_view name);

// These throw InvalidArgument.
void check_name(std::string_view what, std::string_view name);
// Refuses a URL with a password or a query string, either of which could put a secret in the
// catalog.
void check_location(std::string_view location);
void validate(const QualifiedName& name);
void validate(const Table& table);

// Gives the columns of a new table their ids.
void number_columns(Table& table);
bool have_same_ids(const Table& a, const Table& b);
// Whether a column's statistics remain valid when its type changes from `from` to `to`.
bool keeps_statistics(DataType from, DataType to);

// Adds what a valid declaration implies: NOT NULL on an enforced primary key, an index for each
// enforced key, and a foreign table's row order. Doing it again changes nothing.
void add_implied(Table& table);

}  // namespace sextant
