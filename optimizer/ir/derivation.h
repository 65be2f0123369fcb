#pragma once

#include <optional>
#include <span>

#include "optimizer/ir/plan_builder.h"

// Only properties.cc includes this, since it alone records what a proof has relied on.

namespace sextant {

// Rows that agree on `from` agree on `to`, where NULL agrees with NULL.
struct Dependency {
  ColumnSet from;
  ColumnSet to;
};

// Whether the operators alone prove something, or the tables' declared constraints too.
enum class Premises : uint8_t { Operators, Constraints };

// What is proved of a node's rows. It may mention columns that the node no longer emits, and holds
// as if it did.
struct Derivation {
  ColumnSet non_null;
  std::optional<ColumnSet> key;  // no two rows agree on it; empty if there is at most one row
  std::span<const Dependency> dependencies;
  std::span<const ColumnSet> equal_columns;  // in each row, or all NULL

  ColumnSet determined_by(ColumnSet columns) const;
  bool is_unique_on(const ColumnSet& columns) const {
    return key && determined_by(columns).contains(*key);
  }
};

const Derivation& derive(Arena& arena, const LogicalNode* node, Premises premises);

// The columns of `right` that the conditions equate with something of the other side.
ColumnSet equated_columns(const LogicalNode* right, ExprList conditions);

}  // namespace sextant
