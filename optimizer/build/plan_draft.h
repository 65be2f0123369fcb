#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string_view>
#include <vector>

#include "optimizer/ir/expr_tools.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant::sql {

struct SortExpr {
  const Expr* expr = nullptr;
  Direction direction = Direction::Ascending;
  bool nulls_first = false;

  friend bool operator==(SortExpr, SortExpr) = default;
};

// An aggregate call and a window call whose sort and partition keys are still expressions, not yet
// columns.
struct AggregateDraft {
  AggregateCall call;
  std::vector<SortExpr> order;
};

struct WindowDraft {
  WindowCall call;
  ExprVector partition;
  std::vector<SortExpr> order;
};

// A logical plan that is being built from the bottom up. A subquery or a computed value gets a
// column id at once, but is deferred: it is added to the plan only when an operator reads that
// column. So each ends up at the right level, whichever clause it was written in.
//
// In `SELECT (SELECT ...) FROM t GROUP BY a`, the subquery is bound before the aggregate is added,
// but is joined above it.
class PlanDraft {
 public:
  PlanDraft(PlanBuilder& builder, const LogicalNode* plan) : builder_(&builder), plan_(plan) {}

  const LogicalNode* plan() const { return plan_; }
  // Continues from another plan, and keeps what is still deferred.
  void restart(const LogicalNode* plan) { plan_ = plan; }
  bool has_deferred() const { return !deferred_.empty(); }
  // Whether the plan has any of the columns, or will have once the deferred ones are supplied.
  bool owns_any(const ColumnSet& columns) const {
    return columns.intersects(plan_->columns) || columns.intersects(promised_);
  }
  // Returns the columns, plus all that the deferred ones among them read, directly or not.
  ColumnSet sources_of(ColumnSet columns) const;
  // Like sources_of(), but without the deferred columns. That leaves those of FROM and of enclosing
  // queries.
  ColumnSet origins_of(ColumnSet columns) const {
    return sources_of(std::move(columns)) - promised_;
  }

  // Defers a mark join, and returns its mark. That says whether the subquery has a row or, given a
  // test, is the three-valued OR of the test over its rows.
  const Expr* mark(const LogicalNode* subquery, const Expr* test = nullptr);
  // Defers a single join, which makes the columns of a subquery of at most one row readable.
  void single(const LogicalNode* subquery);
  void assign(Assignment assignment) {
    defer({.column = assignment.column, .expr = assignment.expr});
  }
  // Moves the deferred ones among the columns to another draft, with the deferred ones that they
  // read.
  void hand_over(const ColumnSet& columns, PlanDraft& other);
  ColumnId column_for(const Expr* expr, std::string_view name = {});
  // Returns kNoColumn unless the expression is a column, or column_for() has given it one.
  ColumnId find_column(const Expr* expr) const;
  // Returns the value in a form that can be used twice but is evaluated once: a column if it is
  // volatile, and otherwise the expression itself.
  const Expr* once(const Expr* expr);
  // Applies `map` to the deferred expressions, and to those inside each deferred subquery that
  // reads `columns`.
  void rewrite_deferred(const ColumnSet& columns, ExprMapper map);

  // Each of these adds to the plan the deferred columns that its argument needs.
  void supply(const ColumnSet& columns);
  ColumnSet keys(ExprList exprs);
  std::vector<SortKey> order(std::span<const SortExpr> exprs);
  std::vector<AggregateCall> calls(std::span<const AggregateDraft> drafts);

  // Each of these puts operators on top of the plan.
  void add(LogicalOp op);
  void filter(ExprList conditions);
  void distinct(const ColumnSet& columns);
  void windows(std::span<const WindowDraft> drafts);
  const Expr* ranking(const WindowFunction& function, const ColumnSet& partition, Order order);
  void first_of_each(const ColumnSet& partition, Order order);
  // Replaces the cross join at the top of the plan, over which the conditions were bound, with a
  // join of this kind on those conditions.
  void join_on(JoinKind kind, ExprList conditions);

 private:
  // A Mark or Single join with `subquery`, or an assignment if that is null.
  struct Deferred {
    const LogicalNode* subquery = nullptr;
    ColumnId column = kNoColumn;  // the mark, or the one assigned
    const Expr* expr = nullptr;   // the test, or the value

    ColumnSet gives() const;
    ColumnSet reads() const;
  };

  void defer(Deferred item);
  std::vector<Deferred> take_deferred(const ColumnSet& columns);
  const LogicalNode* attach(const LogicalNode* input, std::span<const Deferred> items);

  PlanBuilder* builder_;
  const LogicalNode* plan_;
  std::vector<Deferred> deferred_;  // each reads only those before it
  ColumnSet promised_;              // the columns that `deferred_` will give
  size_t subqueries_ = 0;
  absl::flat_hash_map<const Expr*, ColumnId> computed_;
};

}  // namespace sextant::sql
