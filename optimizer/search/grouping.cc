#include "optimizer/search/grouping.h"

#include <algorithm>

namespace sextant {

namespace {

double parallelism_by(const Estimate& estimate, const ColumnSet& keys) {
  double parallelism = 1;
  for (const ColumnId key : keys)
    parallelism =
        std::min(parallelism * Estimator::max_parallelism(estimate.column(key)), kMostRows);
  return parallelism;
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
  // Hashing on any subset of the keys keeps a group together. The keys that the consumer wants are
  // best, if they have enough values to balance the segments.
  const ColumnSet wanted = keys & demand.hashed_on;
  const bool is_balanced = !wanted.empty() && parallelism_by(estimate, wanted) >=
                                                  kMinKeysPerSegment * searcher.nodes.segments();
  const ColumnSet& chosen = is_balanced ? wanted : keys;
  return searcher.nodes.redistribute(input, chosen, parallelism_by(estimate, chosen));
}

}  // namespace sextant
