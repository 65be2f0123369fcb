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

// Calls whose keys are still expressions.
struct AggregateDraft {
  AggregateCall call;
  std::vector<SortExpr> order;
};

struct WindowDraft {
  WindowCall call;
  ExprVector partition;
  std::vector<SortExpr> order;
};

// A plan that grows upwards. A subquery or a computed column gets its column at once, but joins the
// plan only when an operator reads it. So each lands at the right height, whichever clause it was
// written in.
class PlanDraft {
 public:
  PlanDraft(PlanBuilder& builder, const LogicalNode* plan) : builder_(&builder), plan_(plan) {}

  const LogicalNode* plan() const { return plan_; }
  // Goes on from another plan, with what is still deferred.
  void restart(const LogicalNode* plan) { plan_ = plan; }
  bool has_deferred() const { return !deferred_.empty(); }
  // Whether one of the columns is the plan's, now or once supplied.
  bool owns_any(const ColumnSet& columns) const {
    return columns.intersects(plan_->columns) || columns.intersects(promised_);
  }
  // The columns, and all that the deferred ones among them read.
  ColumnSet sources_of(ColumnSet columns) const;
  // The same without the deferred ones: the columns of FROM and of enclosing queries.
  ColumnSet origins_of(ColumnSet columns) const {
    return sources_of(std::move(columns)) - promised_;
  }

  // Whether the subquery has a row or, given a test, the three-valued OR of that over its rows.
  const Expr* mark(const LogicalNode* subquery, const Expr* test = nullptr);
  // Makes the columns of a subquery of at most one row readable.
  void single(const LogicalNode* subquery);
  void assign(Assignment assignment) {
    defer({.column = assignment.column, .expr = assignment.expr});
  }
  // Lets another draft supply the deferred ones among the columns, with all that they read.
  void hand_over(const ColumnSet& columns, PlanDraft& other);
  ColumnId column_for(const Expr* expr, std::string_view name = {});
  // kNoColumn unless the expression is a column or has been given one.
  ColumnId find_column(const Expr* expr) const;
  // The same value in a form that may be repeated: a column if it is volatile.
  const Expr* once(const Expr* expr);
  // Maps the expressions of all that is deferred, within subqueries too if they read `columns`.
  void rewrite_deferred(const ColumnSet& columns, ExprMapper map);

  // Each adds to the plan what it needs.
  void supply(const ColumnSet& columns);
  ColumnSet keys(ExprList exprs);
  std::vector<SortKey> order(std::span<const SortExpr> exprs);
  std::vector<AggregateCall> calls(std::span<const AggregateDraft> drafts);

  // Each puts operators on top.
  void add(LogicalOp op);
  void filter(ExprList conditions);
  void distinct(const ColumnSet& columns);
  void windows(std::span<const WindowDraft> drafts);
  const Expr* ranking(const WindowFunction& function, const ColumnSet& partition, Order order);
  void first_of_each(const ColumnSet& partition, Order order);
  // Turns the cross join at the top, over which the conditions were built, into this join.
  void join_on(JoinKind kind, ExprList conditions);

 private:
  // A Mark or Single join with the subquery or, without one, an assignment.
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
  ColumnSet promised_;              // what they give
  size_t subqueries_ = 0;
  absl::flat_hash_map<const Expr*, ColumnId> computed_;
};

}  // namespace sextant::sql
