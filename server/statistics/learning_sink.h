#pragma once

#include <memory>

#include "exec/pool/executor.h"
#include "server/metrics.h"
#include "server/statistics/feedback.h"

namespace sextant::server {

// Passes everything on to `sink`, and reports the query's actual rows if it runs to its end. The
// query must collect them. The calling thread needs a stack of kPlannerStackBytes.
std::shared_ptr<exec::ResultSink> with_learning(Feedback& feedback, Metrics& metrics,
                                                const exec::QueryRequest& query,
                                                std::shared_ptr<exec::ResultSink> sink);

}  // namespace sextant::server
