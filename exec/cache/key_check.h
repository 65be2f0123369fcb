#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "optimizer/catalog/table.h"
#include "optimizer/types/vector.h"

// What a write needs to keep a key unique. A key that has a NULL equals no other.

namespace sextant::exec {

class TableCache;

// The first row of `keys` that some row of the table equals in `columns`. Only the files whose
// bounds allow a match are indexed, each once, so a small write costs little in a large table.
std::optional<size_t> find_stored_key(TableCache& cache, const Table& table,
                                      std::span<const Ordinal> columns, const Batch& keys);

}  // namespace sextant::exec
