#pragma once

#include <ranges>

#include "exec/operators/builder.h"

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

}  // namespace sextant::exec
