#pragma once

#include <string_view>

#include "optimizer/sql/statements/bind.h"

namespace sextant::sql {

// The catalog after a script of CREATE, ALTER and DROP statements, for tests that have no server.
Snapshot apply_ddl(Snapshot catalog, std::string_view script);

}  // namespace sextant::sql
