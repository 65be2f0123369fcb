#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "optimizer/build/plan_draft.h"
#include "optimizer/build/rows.h"
#include "optimizer/sql/bind/scope.h"

namespace sextant::sql {

// Of one select list, and of the aggregates, windows and CTEs of one query.
inline constexpr size_t kMaxListLength = 10'000;

// Where an expression stands, and so what it may hold.
struct Clause {
  std::string_view name;
  bool aggregates = false;
  bool windows = false;
  bool aliases = false;          // of the select list, where no column has the name
  bool prefers_aliases = false;  // some engines take an alias there, though a column has the name
  bool repeats_outputs = false;  // a subquery written as in the select list is that one
};

// GROUPING(...), which stands as a column until the grouping sets are known.
struct GroupingCall {
  ColumnId column = kNoColumn;
  ExprVector args;
  Offset at = 0;
};

// A call in the select list that gives rows, which stands as a column until the rows are made.
struct SetCall {
  ColumnId column = kNoColumn;
  const Expr* call = nullptr;
  Offset at = 0;
};

// One level of a query while it is bound. A subquery sees the names of the blocks around it.
struct Block {
  Block* outer = nullptr;
  PlanDraft draft;
  Scope scope;
  Clause clause{"FROM"};
  std::vector<SortKey> input_order;  // of a sole subquery in FROM

  std::span<const ast::SelectItem> items;
  std::vector<Output> outputs;
  std::vector<Offset> output_offsets;
  std::span<const ast::Window> named_windows;
  // By their text, so that GROUP BY and ORDER BY can repeat one from the select list.
  std::vector<std::pair<std::string_view, const Expr*>> scalar_subqueries;
  bool has_grouping_sets = false;
  // The outputs that GROUP BY has named, each with the column of its value before any copying.
  std::vector<std::pair<const Output*, ColumnId>> grouped_outputs;

  bool in_aggregate = false;
  std::vector<AggregateDraft> aggregates;
  std::vector<GroupingCall> grouping_calls;
  std::vector<WindowDraft> windows;
  std::vector<Offset> window_offsets;
  std::vector<SetCall> set_calls;
  ColumnSet aggregate_columns;  // with those of the grouping calls
  ColumnSet window_columns;
  ColumnSet set_columns;

  std::vector<SortExpr> input_sort(ExprFactory& exprs) const {
    std::vector<SortExpr> order;
    order.reserve(input_order.size());
    for (const SortKey& key : input_order)
      order.push_back({exprs.column(key.column), key.direction, key.nulls_first});
    return order;
  }
};

}  // namespace sextant::sql
