#pragma once

#include <absl/container/inlined_vector.h>

#include <vector>

#include "optimizer/search/joins/join_candidate.h"

namespace sextant {

// The candidates for one set of relations: the cheapest for each locus and order that a later join,
// or the consumer of the graph, can use. A plan of {a, b} that costs 120 and is hashed on x is kept
// beside one that costs 100 if c is still to be joined on x, since it may save a motion.
class SetPlans {
 public:
  SetPlans(const JoinProblem& problem, RelationSet relations, double rows)
      : relations(relations), rows(rows), width(problem.width(relations)), problem_(&problem) {}

  // Whether a candidate with this cost, locus and order would be kept.
  bool improves(double total, const TermLocus& locus, TermId order) const;
  // Copies the candidate to the arena and keeps it. improves() must be true of it.
  void add(Arena& arena, const JoinCandidate& candidate);

  std::span<JoinCandidate* const> candidates() const { return candidates_; }
  const JoinCandidate* cheapest() const { return cheapest_; }

  bool is_hash_useful(TermId term) const;

  RelationSet relations;
  double rows;
  double width;
  double motion_cost = kMostRows;  // the cost of redistributing the set's rows

 private:
  // A star of 1,000 tables has hundreds of useful keys, and would keep a candidate for each.
  static constexpr size_t kMostCandidates = 12;

  void drop_costliest_hashed();
  bool serves_as_well(const TermLocus& locus, TermId order, const TermLocus& other_locus,
                      TermId other_order) const;

  const JoinProblem* problem_;
  absl::InlinedVector<JoinCandidate*, 4> candidates_;
  const JoinCandidate* cheapest_ = nullptr;
};

}  // namespace sextant
