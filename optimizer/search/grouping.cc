#include "optimizer/search/grouping.h"

#include <algorithm>

namespace sextant {

namespace {

double spread_by(const Estimate& estimate, const ColumnSet& keys) {
  double spread = 1;
  for (const ColumnId key : keys)
    spread = std::min(spread * Estimator::spread(estimate.column(key)), kMostRows);
  return spread;
}

}  // namespace

bool keeps_together(const Locus& locus, const ColumnSet& agreeing) {
  if (!is_partitioned(locus.kind)) return true;
  return locus.kind == LocusKind::Hashed &&
         std::ranges::all_of(locus.keys,
                             [&](const ColumnSet& key) { return key.intersects(agreeing); });
}

const PlanNode* bring_together(Searcher& searcher, const PlanNode* input, const ColumnSet& keys,
                               const Estimate& estimate, const Demand& demand) {
  if (keys.empty()) return searcher.nodes.gather(input);
  // Any of the keys will do. Those that the consumer wants are best, if they spread the rows.
  const ColumnSet wanted = keys & demand.hashed_on;
  const bool spreads =
      !wanted.empty() && spread_by(estimate, wanted) >= kValuesToSpread * searcher.nodes.segments();
  const ColumnSet& chosen = spreads ? wanted : keys;
  return searcher.nodes.redistribute(input, chosen, spread_by(estimate, chosen));
}

}  // namespace sextant
