#pragma once

#include <memory>

#include "exec/operators/built_rows.h"

namespace sextant::exec {

// Reads the build rows that a join emits after probing has ended. A semi join emits those that
// found a match. Other joins emit those that found none, with NULLs for the probe side's columns.
std::shared_ptr<Source> read_leftovers(const QueryContext& context, const PhysicalJoin& join,
                                       std::shared_ptr<BuiltRows> built, const Layout& built_layout,
                                       const Layout& output);

}  // namespace sextant::exec
