#include "optimizer/search/joins/followed_joins.h"

#include <algorithm>
#include <utility>

namespace sextant {
namespace {

JoinWay join_way(const JoinCandidate& join) {
  if (join.lookup != nullptr) return JoinWay::Lookup;
  if (join.method == JoinMethod::Hash) return JoinWay::Hash;
  return join.method == JoinMethod::Merge ? JoinWay::Merge : JoinWay::NestedLoop;
}

}  // namespace

OutlinedJoin outlined(Place graph, const JoinCandidate& join) {
  OutlinedJoin result{graph, join.left.relations, join.right.relations, join_way(join),
                      join.left.move == Move::Broadcast || join.right.move == Move::Broadcast};
  bool swaps = result.way != JoinWay::Lookup && result.probing > result.built;
  if (result.way == JoinWay::Hash) swaps = join.build == JoinSide::Left;
  // An engine that is told to broadcast an input builds that one.
  if (result.broadcasts) swaps = join.left.move == Move::Broadcast;
  if (swaps) std::swap(result.probing, result.built);
  return result;
}

FollowedJoins::FollowedJoins(const Outline* outline, Place graph) {
  if (outline != nullptr)
    joins_ = std::ranges::equal_range(outline->joins, graph, {}, &OutlinedJoin::graph);
}

bool FollowedJoins::makes(RelationSet set) const {
  return std::ranges::any_of(
      joins_, [&](const OutlinedJoin& join) { return (join.probing | join.built) == set; });
}

bool FollowedJoins::has(const JoinCandidate& join) const {
  return std::ranges::contains(joins_, outlined(joins_.front().graph, join));
}

}  // namespace sextant
