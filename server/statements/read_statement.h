#pragma once

#include <memory>

#include "optimizer/sql/statement.h"
#include "server/planning/stages.h"
#include "server/statements/response_stream.h"
#include "server/statements/statements_area.h"

namespace sextant::server {

// Plans a query or an EXPLAIN, and hands it to the executor if it has to run. Unless this throws,
// the stream will be finished.
void start_read(StatementsArea& area, const std::shared_ptr<PlanContext>& context,
                sql::Statement statement, StageClock& clock,
                const std::shared_ptr<ResponseStream>& stream);

}  // namespace sextant::server
