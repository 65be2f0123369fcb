#pragma once

#include <memory>

#include "exec/pool/executor.h"
#include "server/metrics.h"
#include "server/statistics/feedback.h"

namespace sextant::server {

// Returns a sink that passes everything on to `sink`, and reports the actual row counts to
// `feedback` if the query runs to its end. The query must have `collect_actuals` set. The calling
// thread needs a stack of kPlannerStackBytes.
std::shared_ptr<exec::ResultSink> with_learning(Feedback& feedback, Metrics& metrics,
                                                const exec::QueryRequest& query,
                                                std::shared_ptr<exec::ResultSink> sink);

}  // namespace sextant::server
