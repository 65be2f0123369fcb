#pragma once

#include "optimizer/ir/plan_context.h"

namespace sextant {

// What one search has made of the query's hints.
struct HintLedger {
  HintSet placed = 0;    // a scan or a join graph has taken it on
  HintSet possible = 0;  // some plan that was costed obeys it
  HintSet broken = 0;    // the chosen plan does not

  size_t unobeyed(size_t hints) const { return hints - std::popcount(placed & ~broken); }

  // Says why, for each hint that is not obeyed.
  void warn(PlanContext& context) const;
};

constexpr HintSet hint_bit(size_t index) { return HintSet{1} << index; }

// The position of the first hint of that kind for that table alone.
std::optional<size_t> find_hint(const PlanContext& context, HintKind kind, const TableRef& table);

// Whether the hints let the table be read by that index.
bool may_use_index(const PlanContext& context, const TableRef& table, const Index& index);

}  // namespace sextant
