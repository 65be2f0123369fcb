#pragma once

#include <memory>
#include <vector>

#include "exec/pipeline/result_stream.h"
#include "exec/pipeline/step.h"

namespace sextant::exec {

// The steps that run the context's plan. Every instance of a join has built before anything beneath
// its probe side begins, in whatever fragment, so its runtime filters are ready and never awaited.
std::vector<std::unique_ptr<Step>> schedule(QueryContext& context, ResultStream& result);

}  // namespace sextant::exec
