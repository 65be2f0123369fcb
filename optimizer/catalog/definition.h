#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "optimizer/catalog/table.h"

// What holds for every table in a catalog, however it was declared.

namespace sextant {

inline constexpr size_t kMaxTableColumns = 4096;
inline constexpr size_t kMaxNameBytes = 255;

// The column of exactly that name, or else the first that has it apart from case.
std::optional<Ordinal> find_column(const Table& table, std::string_view name);
// The same, but throws NotFound with a suggestion.
Ordinal column_named(const Table& table, std::string_view name);

// These throw InvalidArgument.
void check_name(std::string_view what, std::string_view name);
void validate(const QualifiedName& name);
void validate(const Table& table);

// Adds what a valid declaration implies: NOT NULL on an enforced primary key, an index for each
// enforced key, and a foreign table's row order. Doing it again changes nothing.
void add_implied(Table& table);

}  // namespace sextant
