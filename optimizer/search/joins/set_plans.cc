#include "optimizer/search/joins/set_plans.h"

#include <algorithm>

namespace sextant {

bool SetPlans::is_hash_useful(TermId term) const {
  const Term& info = problem_->term(term);
  return info.hash_wanted || !is_subset(info.joined_by, relations);
}

bool SetPlans::serves_as_well(const TermLocus& locus, TermId order, const TermLocus& other_locus,
                              TermId other_order) const {
  if (order != other_order && other_order != kNoTerm) {
    const Term& info = problem_->term(other_order);
    if (info.order_wanted || !is_subset(info.joined_by, relations)) return false;
  }
  if (locus == other_locus) return true;
  return is_partitioned(locus.kind) && is_partitioned(other_locus.kind) &&
         (other_locus.count == 0 || !std::ranges::all_of(other_locus.keys(), [&](TermId term) {
            return is_hash_useful(term);
          }));
}

bool SetPlans::improves(double total, const TermLocus& locus, TermId order) const {
  return std::ranges::none_of(candidates_, [&](const JoinCandidate* kept) {
    // A hashed locus is not worth keeping if a kept plan could be redistributed to it for less.
    if (order == kNoTerm && locus.count > 0 && total > kept->total + motion_cost &&
        is_partitioned(kept->locus.kind))
      return true;
    return kept->total <= total && serves_as_well(kept->locus, kept->order, locus, order);
  });
}

void SetPlans::add(Arena& arena, const JoinCandidate& candidate) {
  // No join refers to a set's candidates before the set is complete, so the new candidate can reuse
  // the memory of one that it beats.
  JoinCandidate* place = nullptr;
  const auto beaten = std::ranges::remove_if(candidates_, [&](JoinCandidate* kept) {
    if (kept->total < candidate.total ||
        !serves_as_well(candidate.locus, candidate.order, kept->locus, kept->order)) {
      return false;
    }
    place = kept;
    return true;
  });
  candidates_.erase(beaten.begin(), beaten.end());
  if (place == nullptr) place = arena.make<JoinCandidate>();
  *place = candidate;
  candidates_.push_back(place);
  if (candidates_.size() > kMostCandidates) drop_costliest_hashed();
  cheapest_ = *std::ranges::min_element(candidates_, {}, &JoinCandidate::total);
}

// A hashed candidate is safe to drop, since a later join can get the same locus by redistributing a
// cheaper one.
void SetPlans::drop_costliest_hashed() {
  const auto costliest = std::ranges::max_element(candidates_, {}, [](const JoinCandidate* kept) {
    return std::pair(kept->locus.count > 0, kept->total);
  });
  if ((*costliest)->locus.count > 0) candidates_.erase(costliest);
}

}  // namespace sextant
