#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include <absl/functional/function_ref.h>
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant {

// The physical choices that the search made for one join.
struct JoinChoice {
  JoinMethod method = JoinMethod::Hash;  // NestedLoop for a lookup
  JoinSide build = JoinSide::Right;
  bool lookup = false;  // the right input is probed by index
  // The input of which every segment has a full copy, if the other input is partitioned.
  std::optional<JoinSide> copied;
};

// A physical plan converted back to logical operators, for engines that take a query rather than
// fragments. Its joins nest as the search chose, and none is a dependent join. Sorts and motions
// are removed, and a two-phase aggregate is a single aggregate again.
struct ChosenTree {
  // A node may emit columns that nothing reads. Only the CTEs that the plan spools have a root.
  LogicalQuery query;
  absl::flat_hash_map<const LogicalNode*, JoinChoice> joins;  // has an entry for every Join
  absl::flat_hash_map<const LogicalNode*, double> rows;       // the estimated rows of every node
};

ChosenTree chosen_tree(PlanBuilder& builder, const PhysicalPlan& plan);

// Returns the node that replaces a Motion or a CteScan in a fragment's tree.
using IncomingRows = absl::FunctionRef<const LogicalNode*(const PlanNode*)>;
// Returns the table that replaces a stored table in a fragment's tree, given the columns and the
// filters of the scan.
using StoredRows = absl::FunctionRef<TableRef(const TableRef&, const ColumnSet&, ExprList)>;

// Converts one fragment. The tree is what a single instance computes, so it keeps partial
// aggregates and per-segment limits. Only the root of its query is set.
ChosenTree chosen_tree(PlanBuilder& builder, const Fragment& fragment, IncomingRows incoming,
                       StoredRows stored);

// Whether the table is a placeholder, such as `input1` or `scan1`, that a worker supplies to one
// fragment. Only those have no schema.
inline bool is_fragments_own(const Table& table) { return table.name.schema.empty(); }

}  // namespace sextant
