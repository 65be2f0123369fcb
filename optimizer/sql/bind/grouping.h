#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "optimizer/ir/expr_memo.h"
#include "optimizer/sql/bind/block.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

// Adds the aggregation to a block whose expressions were all bound over the ungrouped rows, and
// rewrites them to read its output. In `SELECT a + b + 1, count(*) FROM t GROUP BY a + b`, the
// first item becomes the key's column plus 1.
class Grouping {
 public:
  // `sets` are the grouping sets. The block's draft must be able to supply their columns.
  Grouping(PlanBuilder& builder, const Source& source, Block& block, std::vector<ColumnSet> sets);

  // Rewrites the expression to read the aggregation's output. If it reads a column that has no
  // single value in a group, the error is reported at `at`.
  void regroup(const Expr*& expr, Offset at);
  // Regroups the block's remaining expressions, and adds the Aggregate operator.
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
  absl::flat_hash_map<ColumnId, const Expr*> outputs_;  // what replaces each key and GROUPING call
  ExprMemo regrouped_;
};

}  // namespace sextant::sql
