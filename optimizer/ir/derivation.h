#pragma once

#include <optional>
#include <span>

#include "optimizer/ir/plan_builder.h"

// Derives keys, functional dependencies and non-NULL columns from the bottom of a plan up. Only
// properties.cc may include this header, since it alone records which constraints a proof has
// relied on.

namespace sextant {

// A functional dependency: rows that agree on `from` agree on `to`, where NULL agrees with NULL.
struct Dependency {
  ColumnSet from;
  ColumnSet to;
};

// What a proof may assume: only the plan's operators, or the tables' declared constraints too.
enum class Premises : uint8_t { Operators, Constraints };

// What is proved about a node's rows. It may mention columns that the node has dropped, and is then
// true of the rows as they would be with those columns.
struct Derivation {
  ColumnSet non_null;
  // No two rows agree on the key. It is the empty set if there is at most one row.
  std::optional<ColumnSet> key;
  std::span<const Dependency> dependencies;
  // In any one row, the columns of each set are all equal or all NULL.
  std::span<const ColumnSet> equal_columns;

  ColumnSet determined_by(ColumnSet columns) const;
  bool is_unique_on(const ColumnSet& columns) const {
    return key && determined_by(columns).contains(*key);
  }
};

const Derivation& derive(Arena& arena, const LogicalNode* node, Premises premises);

// The columns of `right` that a join's conditions equate with an expression over its other input.
ColumnSet equated_columns(const LogicalNode* right, ExprList conditions);

}  // namespace sextant
