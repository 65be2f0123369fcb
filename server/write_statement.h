#pragma once

#include <memory>

#include "optimizer/sql/statement.h"
#include "server/access/caller.h"
#include "server/backend.h"
#include "server/summary.h"

namespace sextant::server {

// Runs a statement that changes the catalog or a table's rows. It is called on the writer, with a
// statement that was bound there.
Summary run_write(Backend& backend, const Caller& caller,
                  const std::shared_ptr<PlanContext>& context, sql::Statement statement);

}  // namespace sextant::server
