#pragma once

#include <optional>
#include <span>

#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Rows that agree on `from` agree on `to`, where NULL agrees with NULL.
struct Dependency {
  ColumnSet from;
  ColumnSet to;
};

// What declared constraints and the operators prove about a node's rows. The facts may mention
// columns that the node no longer emits, and hold as if it did.
struct Properties {
  ColumnSet non_null;
  std::optional<ColumnSet> key;  // no two rows agree on it; empty if there is at most one row
  std::span<const Dependency> dependencies;
  std::span<const ColumnSet> equal_columns;  // in each row, or all NULL

  // The columns on which rows agree if they agree on the given ones.
  ColumnSet determined_by(ColumnSet columns) const;
  bool is_unique_on(const ColumnSet& columns) const {
    return key && determined_by(columns).contains(*key);
  }
  // The column and those equal to it.
  ColumnSet equals_of(ColumnId column) const;
};

const Properties& properties_of(PlanBuilder& builder, const LogicalNode* node);

// Whether the conditions let a row match at most one row of `right`.
bool matches_at_most_once(PlanBuilder& builder, const LogicalNode* right, ExprList conditions);

}  // namespace sextant
