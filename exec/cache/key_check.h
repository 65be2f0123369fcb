#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

// Looks up new keys among a table's stored rows, so that a write can enforce a unique key. A key
// that contains a NULL equals no other.

namespace sextant::exec {

class TableCache;

// Returns the first row of `keys` that equals some stored row in `columns`, if there is one. Only
// the files whose minimum and maximum allow a match are indexed, and each index is cached, so a
// small write to a large table costs little.
std::optional<size_t> find_stored_key(TableCache& cache, const Table& table,
                                      std::span<const Ordinal> columns, const Batch& keys);

}  // namespace sextant::exec
