#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "optimizer/ir/expr_memo.h"
#include "optimizer/sql/bind/block.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

// Puts an aggregation into a block whose expressions were all bound over the ungrouped rows.
class Grouping {
 public:
  // `sets` are of columns that the block's draft gives.
  Grouping(PlanBuilder& builder, const Source& source, Block& block, std::vector<ColumnSet> sets);

  // Rewrites the expression to read the aggregation's output. `at` places the error for a column
  // that has no one value in a group.
  void regroup(const Expr*& expr, Offset at);
  // Does that for the rest of the block, and adds the operator.
  void finish(Offset at);

 private:
  const Expr* regrouped(const Expr* expr);
  const Expr* key_output(ColumnId key);
  bool is_determined_by_keys(ColumnId column) const;
  const Expr* grouping_value(const GroupingCall& call);

  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const Source& source_;
  Block& block_;
  std::vector<ColumnSet> sets_;
  ColumnSet keys_;
  ColumnSet in_every_set_;
  std::vector<AggregateCall> calls_;
  ColumnId set_index_ = kNoColumn;
  absl::flat_hash_map<ColumnId, const Expr*> outputs_;  // of keys and of grouping calls
  ExprMemo regrouped_;
};

}  // namespace sextant::sql
