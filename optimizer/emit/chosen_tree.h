#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include <absl/functional/function_ref.h>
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

// Gives what stands in a fragment's tree for a Motion or a CteScan.
using IncomingRows = absl::FunctionRef<const LogicalNode*(const PlanNode*)>;
// Gives what stands there for a stored table, of which these columns are read under these filters.
using StoredRows = absl::FunctionRef<TableRef(const TableRef&, const ColumnSet&, ExprList)>;

// What one instance of the fragment computes, so partial aggregates and limits on each segment
// stay. The query has only its root.
ChosenTree chosen_tree(PlanBuilder& builder, const Fragment& fragment, IncomingRows incoming,
                       StoredRows stored);

// Whether a worker provides the table to one fragment, under a name without a schema.
inline bool is_fragments_own(const Table& table) { return table.name.schema.empty(); }

}  // namespace sextant
