#pragma once

#include "exec/operators/window_frames.h"

namespace sextant::exec {

// The call's value for each row, owning its strings.
VectorBuffer compute_window_call(const WindowRows& input, const WindowCall& call);

}  // namespace sextant::exec
