#pragma once

#include <memory>

#include "optimizer/sql/statement.h"
#include "server/access/caller.h"
#include "server/statements/statements_area.h"
#include "server/statements/summary.h"

namespace sextant::server {

// The tables, views and functions that the statement changes. ANALYZE has none: it locks each table
// as it comes to it.
WriteTargets write_targets(const sql::Statement& statement);

// Runs a statement that changes the catalog or a table's rows. The caller must hold the locks of
// its write_targets(), and no other write may have changed those targets since it was bound.
Summary run_write(StatementsArea& area, const Caller& caller,
                  const std::shared_ptr<PlanContext>& context, sql::Statement statement);

}  // namespace sextant::server
