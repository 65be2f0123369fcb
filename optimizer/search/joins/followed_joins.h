#pragma once

#include <span>

#include "optimizer/ir/outline.h"
#include "optimizer/search/joins/join_candidate.h"

namespace sextant {

OutlinedJoin outlined(Place graph, const JoinCandidate& join);

// The joins that an outline asks of one join graph.
class FollowedJoins {
 public:
  // `outline` may be null.
  FollowedJoins(const Outline* outline, Place graph);

  bool empty() const { return joins_.empty(); }
  bool makes(RelationSet set) const;
  bool has(const JoinCandidate& join) const;

 private:
  std::span<const OutlinedJoin> joins_;
};

}  // namespace sextant
