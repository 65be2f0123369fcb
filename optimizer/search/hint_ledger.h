#pragma once

#include "optimizer/ir/plan_context.h"

namespace sextant {

// Tracks which of the query's hints one search has obeyed. Each set has a bit for each hint.
struct HintLedger {
  HintSet placed = 0;    // the hint applies to some scan or join graph
  HintSet possible = 0;  // some plan that was costed obeys the hint
  HintSet broken = 0;    // the chosen plan does not obey the hint

  size_t unobeyed(size_t hints) const { return hints - std::popcount(placed & ~broken); }

  // Adds a warning with the reason for each hint that is not obeyed.
  void warn(PlanContext& context) const;
};

constexpr HintSet hint_bit(size_t index) { return HintSet{1} << index; }

// The position in context.hints of the first hint of the given kind that names only this table.
std::optional<size_t> find_hint(const PlanContext& context, HintKind kind, const TableRef& table);

// Whether the hints let the table be read by that index.
bool may_use_index(const PlanContext& context, const TableRef& table, const Index& index);

}  // namespace sextant
