#pragma once

#include <span>
#include <vector>

#include "optimizer/search/joins/followed_joins.h"
#include "optimizer/search/joins/join_hints.h"
#include "optimizer/search/joins/set_plans.h"

namespace sextant {

// Costs the ways to join two sets of relations, and offers each to the SetPlans of their union. It
// tries each pair of their candidates, each legal pair of motions, and each join method. If a is
// hashed on the join key and b is not, it may redistribute b or broadcast it, and then use a hash
// join, a merge join or a nested loop.
class PairCosting {
 public:
  // `streamed` is the relation whose scan a top-k will bound, or empty. The bound tightens only as
  // rows reach the top-k, so that relation's rows may not be built into a hash table or sorted.
  PairCosting(Searcher& searcher, const JoinProblem& problem, const JoinHints& hints,
              std::span<const std::vector<LookupPath>> lookups, RelationSet streamed,
              RunnersUp* runners_up)
      : searcher_(searcher),
        costs_(searcher.nodes.costs()),
        problem_(problem),
        hints_(hints),
        followed_(searcher.context.steering.outline, problem.place()),
        tries_all_(hints.steer() || !followed_.empty() || costs_.is_perturbed()),
        lookups_(lookups),
        streamed_(streamed),
        runners_up_(runners_up) {}

  void join(const SetPlans& a, const SetPlans& b, SetPlans& joined);

 private:
  struct Side {
    const SetPlans* set;
    const JoinCandidate* plan;
    const TermLocus* locus;
  };

  void join_in_order(const SetPlans& left, const SetPlans& right, bool hash_joins);
  void try_lookups(const SetPlans& left, const SetPlans& right);
  template <typename Method>
  void for_each_placement(const Side& left, const Side& right, const Method& method);
  bool is_worth_building_left(const JoinCandidate& draft) const;
  bool is_wasteful(const JoinMotions& motions, const Side& left, const Side& right) const;
  bool fits_a_segment(const Side& side) const;
  bool match_keys(const TermLocus& locus, TermId TermKey::* side, JoinCandidate& keys) const;
  bool are_colocated(const TermLocus& left, const TermLocus& right) const;
  void choose_hash_keys(JoinCandidate& draft) const;
  TermLocus result_locus(const JoinCandidate& draft, LocusKind kind, const Side& left,
                         const Side& right) const;

  void try_hash_join(JoinCandidate& draft, JoinSide build);
  void try_merge_join(JoinCandidate& draft);
  void try_nested_loop(JoinCandidate& draft);
  void try_lookup(JoinCandidate& draft, const LookupPath& path, size_t probed);
  double passing_fraction(const JoinCandidate& draft, JoinSide build) const;
  double work_filter_can_save(const JoinInput& probing, JoinSide build) const;
  void offer(JoinCandidate& draft, const Cost& cost, double extra, const JoinInput* keeps_order);

  double parallelism(const JoinCandidate& draft, const JoinInput& input) const;
  Flow arriving(const JoinCandidate& draft, const JoinInput& input) const;
  Flow output(const JoinCandidate& draft) const;
  double motion_cost(const JoinCandidate& draft, const JoinInput& input);

  Searcher& searcher_;
  CostModel& costs_;
  const JoinProblem& problem_;
  const JoinHints& hints_;
  FollowedJoins followed_;
  bool tries_all_;  // whether to cost even the methods that cannot be the cheapest
  std::span<const std::vector<LookupPath>> lookups_;  // by relation
  RelationSet streamed_;
  RunnersUp* runners_up_;  // may be null

  // The state for the pair that is being costed.
  SetPlans* joined_ = nullptr;
  JoinShape shape_;
};

}  // namespace sextant
