#pragma once

#include <cstdint>

#include "statsstore/store/store.h"

namespace sextant::server {

// Puts a new declaration in the place of `before`. Columns that keep their ids keep their
// statistics and the foreign keys that refer to them. For an owned table that changes its columns,
// the caller stores new statistics.
void redeclare(const Store& store, Transaction& transaction, const Table& before, Table after,
               int64_t now);

// Whether the two tables are declared alike. Their rows and statistics may differ.
bool have_same_declaration(const Table& a, const Table& b);

}  // namespace sextant::server
