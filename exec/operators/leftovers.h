#pragma once

#include <memory>

#include "exec/operators/built_rows.h"

namespace sextant::exec {

// The built rows that a join emits when its probes have ended: those with a match for Semi, and
// otherwise those without, with NULLs for the other side.
std::shared_ptr<Source> read_leftovers(const QueryContext& context, const PhysicalJoin& join,
                                       std::shared_ptr<BuiltRows> built, const Layout& built_layout,
                                       const Layout& output);

}  // namespace sextant::exec
