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
  double rows = 0;           // the input's rows, after any runtime filter of this join
};

// One way to produce a set of relations, such as a hash join of a, left in place, with b,
// broadcast. The search makes many, so it is far lighter than the plan nodes that the winners
// become.
struct JoinCandidate {
  double total = 0;
  HintSet broken_hints = 0;  // by this join or one below; each adds kBrokenHintCost to the total
  TermLocus locus;
  // The plan of the relation whose order the rows keep, and that order's leading term.
  const PlanNode* ordered_as = nullptr;
  TermId order = kNoTerm;
  double rows = 0;
  double width = 0;

  // Set if the candidate is the plan of a single relation. The fields below are then unused.
  const PlanNode* leaf = nullptr;

  JoinInput left;
  JoinInput right;
  JoinMethod method = JoinMethod::Hash;
  JoinSide build = JoinSide::Right;
  bool runtime_filter = false;
  const LookupPath* lookup = nullptr;
  // Indexes into the join's keys: those by which rows are redistributed, and the one that a merge
  // join uses.
  std::array<uint8_t, kMaxHashTerms> hash_keys{};
  uint8_t hash_key_count = 0;
  uint8_t merge_key = 0;
  Cost cost;  // the join's own cost, without its inputs or motions
};

// Makes the plan nodes of a candidate, emitting at least the given columns. `runners_up` may be
// null.
const PlanNode* build_join_plan(Searcher& searcher, const JoinProblem& problem,
                                const JoinCandidate& candidate, const ColumnSet& columns,
                                const RunnersUp* runners_up);

}  // namespace sextant
