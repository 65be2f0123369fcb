#pragma once

#include <array>

#include "optimizer/ir/hint.h"
#include "optimizer/search/joins/join_problem.h"
#include "optimizer/search/joins/lookup_paths.h"

namespace sextant {

class RunnersUp;
struct JoinCandidate;

// How one input reaches a join.
struct JoinInput {
  const JoinCandidate* plan = nullptr;  // null for the table of a lookup
  RelationSet relations = 0;
  Move move = Move::Stay;
  bool sorted_here = false;  // for a merge join
  double rows = 0;           // that a runtime filter leaves
};

// One way to produce a set of relations, such as a hash join of a, left in place, with b,
// broadcast. The search makes many, so it is far lighter than the plan nodes that the winners
// become.
struct JoinCandidate {
  double total = 0;
  HintSet broken_hints = 0;  // here or below; each has added kBrokenHintCost
  TermLocus locus;
  // The plan of the relation whose order the rows keep, and that order's leading term.
  const PlanNode* ordered_as = nullptr;
  TermId order = kNoTerm;
  double rows = 0;
  double width = 0;

  const PlanNode* leaf = nullptr;  // of a single relation, which has nothing of what follows

  JoinInput left;
  JoinInput right;
  JoinMethod method = JoinMethod::Hash;
  JoinSide build = JoinSide::Right;
  bool runtime_filter = false;
  const LookupPath* lookup = nullptr;
  // The indexes, among the join's keys, of those by which rows are redistributed; or merged.
  std::array<uint8_t, kMaxHashTerms> hash_keys{};
  uint8_t hash_key_count = 0;
  uint8_t merge_key = 0;
  Cost cost;  // of the join by itself
};

// Makes the plan nodes of a candidate, emitting at least the given columns. `runners_up` may be
// null.
const PlanNode* build_join_plan(Searcher& searcher, const JoinProblem& problem,
                                const JoinCandidate& candidate, const ColumnSet& columns,
                                const RunnersUp* runners_up);

}  // namespace sextant
