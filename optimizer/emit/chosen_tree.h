#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// How the search runs one join.
struct JoinChoice {
  JoinMethod method = JoinMethod::Hash;  // NestedLoop for a lookup
  JoinSide build = JoinSide::Right;
  bool lookup = false;  // the right input is probed by index
  // What brings each input to the join, if it moves.
  std::optional<MotionKind> left_motion;
  std::optional<MotionKind> right_motion;
  // The input that every segment has whole, where the other is partitioned.
  std::optional<JoinSide> copied;
};

// A physical plan in relational terms, for engines that take a query and not fragments. Its joins
// nest as the search chose, and none is dependent. Sorts, motions and phases are gone.
struct ChosenTree {
  // A node may emit columns that nothing reads. The CTEs are the spools; any other has no root.
  LogicalQuery query;
  absl::flat_hash_map<const LogicalNode*, JoinChoice> joins;  // of every Join
  absl::flat_hash_map<const LogicalNode*, double> rows;       // estimated, of every node
};

ChosenTree chosen_tree(PlanBuilder& builder, const PhysicalPlan& plan);

}  // namespace sextant
