#pragma once

#include <memory>

#include "optimizer/types/data_type.h"

namespace sextant {

class ScalarKernel;

// Whether CAST accepts the pair.
bool can_cast(DataType from, DataType to);

// Whether some value of `from` has no value in `to`.
bool cast_can_fail(DataType from, DataType to);

// A strict kernel of one argument. Throws InvalidArgument unless can_cast.
std::unique_ptr<ScalarKernel> make_cast_kernel(DataType from, DataType to);

}  // namespace sextant
