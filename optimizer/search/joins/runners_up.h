#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>
#include <vector>

#include "optimizer/search/joins/join_candidate.h"

namespace sextant {

// Remembers the cheapest few ways to join each set of relations, to explain the one that is chosen.
class RunnersUp {
 public:
  explicit RunnersUp(const JoinGraph& graph) : graph_(graph) {}

  void note(const JoinCandidate& candidate);
  // The chosen way to join the set, followed by the cheapest other ways.
  std::span<const JoinOption> options(const JoinCandidate& chosen, Arena& arena) const;

 private:
  std::string names_of(RelationSet set) const;
  std::string describe(const JoinCandidate& candidate) const;

  const JoinGraph& graph_;
  absl::flat_hash_map<RelationSet, std::vector<JoinCandidate>> by_set_;  // cheapest first
};

}  // namespace sextant
