#pragma once

#include <memory>
#include <vector>

#include "exec/pipeline/result_stream.h"
#include "exec/pipeline/step.h"

namespace sextant::exec {

// Returns the steps that run the context's plan. Every instance of a join finishes its build side
// before anything beneath its probe side starts, even in another fragment. So a scan never has to
// wait for a runtime filter.
std::vector<std::unique_ptr<Step>> schedule(QueryContext& context, ResultStream& result);

}  // namespace sextant::exec
