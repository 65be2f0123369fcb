#pragma once

#include <memory>
#include <ranges>

#include "exec/operators/built_rows.h"
#include "exec/operators/chunks.h"

namespace sextant::exec {

// What a join keeps of one input.
struct KeptColumns {
  Layout layout;      // followed by the keys that are computed
  Positions sources;  // in the input
  Types types;
  Positions keys;  // among the kept columns

  Positions keys_in_input() const {
    return keys | std::views::transform([this](size_t key) { return sources[key]; }) |
           std::ranges::to<Positions>();
  }
};

// The built rows that a join emits when its probes have ended: those with a match for Semi, and
// otherwise those without, with NULLs for the other side.
std::shared_ptr<Source> read_leftovers(const QueryContext& context, const PhysicalJoin& join,
                                       std::shared_ptr<BuiltRows> built, const Layout& built_layout,
                                       const Layout& output);

}  // namespace sextant::exec
