#pragma once

#include "optimizer/ir/plan_builder.h"

namespace sextant {

// Answers questions about a node's rows, from the plan's operators and the tables' declared
// constraints. If an answer needs the constraints, those of the tables below the node are recorded
// as facts of the plan. The guard takes time to check each fact, so ask only about the columns that
// matter.
class Properties {
 public:
  Properties(PlanBuilder& builder, const LogicalNode* node) : builder_(builder), node_(node) {}

  ColumnSet non_null_among(const ColumnSet& columns) const;
  bool is_never_null(const Expr* expr) const;
  bool is_unique_on(const ColumnSet& columns) const;
  // Whether rows that agree on `from` agree on `to`, where NULL agrees with NULL.
  bool determines(const ColumnSet& from, const ColumnSet& to) const;
  // The columns on which rows agree if they agree on the given ones.
  ColumnSet determined_by(const ColumnSet& columns) const;
  // Whether the two columns are equal in each row, or both NULL.
  bool are_equal(ColumnId a, ColumnId b) const;

 private:
  enum class Needs : uint8_t { NotNull, Keys };

  template <typename Question>
  auto ask(Needs needs, const Question& question) const;

  PlanBuilder& builder_;
  const LogicalNode* node_;
};

// Whether a join with these conditions matches each left row with at most one row of `right`.
bool matches_at_most_once(PlanBuilder& builder, const LogicalNode* right, ExprList conditions);

}  // namespace sextant
