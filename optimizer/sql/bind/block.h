#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "optimizer/build/plan_draft.h"
#include "optimizer/build/rows.h"
#include "optimizer/sql/bind/scope.h"

namespace sextant::sql {

// The most items in a select list, and the most aggregates, window calls or CTEs in a query.
inline constexpr size_t kMaxListLength = 10'000;

// The clause that an expression is in, and what is allowed there.
struct Clause {
  std::string_view name;
  bool aggregates = false;
  bool windows = false;
  // Whether a name that no column has may refer to an alias of the select list.
  bool aliases = false;
  // Whether some engines resolve a name to an alias here even if a column has that name.
  bool prefers_aliases = false;
  // Whether a subquery with the same text as one in the select list refers to that one.
  bool repeats_outputs = false;
};

// A call of GROUPING(...). A column stands in for it until the grouping sets are known.
struct GroupingCall {
  ColumnId column = kNoColumn;
  ExprVector args;
  Offset at = 0;
};

// A set-returning call in the select list, such as unnest(). A column stands in for it until the
// operator that makes its rows is added.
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
  std::vector<SortKey> input_order;  // the order of a subquery that is alone in FROM

  std::span<const ast::SelectItem> items;
  std::vector<Output> outputs;
  std::vector<Offset> output_offsets;
  std::span<const ast::Window> named_windows;
  // The scalar subqueries with their text, so that GROUP BY and ORDER BY can repeat one from the
  // select list.
  std::vector<std::pair<std::string_view, const Expr*>> scalar_subqueries;
  bool has_grouping_sets = false;
  // The outputs that GROUP BY has named, each with the column that held its value before
  // key_of_output() made any copy.
  std::vector<std::pair<const Output*, ColumnId>> grouped_outputs;

  bool in_aggregate = false;
  std::vector<AggregateDraft> aggregates;
  std::vector<GroupingCall> grouping_calls;
  std::vector<WindowDraft> windows;
  std::vector<Offset> window_offsets;
  std::vector<SetCall> set_calls;
  ColumnSet aggregate_columns;  // including the columns of GROUPING calls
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
