#pragma once

#include <ranges>

#include "exec/operators/builder.h"

namespace sextant::exec {

// The columns of one input that a join stores: those that it tests or emits, and its keys. For
// `SELECT b.name FROM a JOIN b ON a.id = b.id + 1`, it keeps b.name and the computed key b.id + 1.
struct KeptColumns {
  // The kept plan columns. Computed keys are stored after them, and are not listed here.
  Layout layout;
  Positions sources;  // the position of each kept column in the input
  Types types;
  Positions keys;  // the positions of the join keys among the kept columns

  Positions keys_in_input() const {
    return keys | std::views::transform([this](size_t key) { return sources[key]; }) |
           std::ranges::to<Positions>();
  }
};

}  // namespace sextant::exec
