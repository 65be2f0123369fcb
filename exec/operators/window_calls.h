#pragma once

#include "exec/operators/window_frames.h"

namespace sextant::exec {

// Returns the call's value for each row, in a buffer that owns its strings.
VectorBuffer compute_window_call(const WindowRows& input, const WindowCall& call);

}  // namespace sextant::exec
