#pragma once

#include <cstdint>

#include "statsstore/store/store.h"

namespace sextant::server {

// Replaces the declaration `before` with `after`. Columns that keep their ids keep their statistics
// and the foreign keys that refer to them. If an owned table's columns change, the caller must
// store new statistics.
void redeclare(const Store& store, Transaction& transaction, const Table& before, Table after,
               int64_t now);

// Whether the two tables are declared alike. Their rows and statistics may differ.
bool have_same_declaration(const Table& a, const Table& b);

}  // namespace sextant::server
