#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <algorithm>
#include "optimizer/catalog/table.h"
#include "optimizer/ir/expr.h"
#include "optimizer/types/direction.h"

// The parts that logical and physical plans share. Every list lives in the query's arena.

namespace sextant {

using ColumnList = std::span<const ColumnId>;

struct SortKey {
  ColumnId column = kNoColumn;
  Direction direction = Direction::Ascending;
  bool nulls_first = false;

  friend bool operator==(SortKey, SortKey) = default;
};
using Order = std::span<const SortKey>;

inline ColumnSet columns_of(Order order) {
  ColumnSet columns;
  for (const SortKey& key : order) columns.insert(key.column);
  return columns;
}

// One mention of a table. Its columns have consecutive ids, in the table's order.
struct TableRef {
  const Table* table = nullptr;
  std::string_view alias;
  ColumnId first_column = kNoColumn;
  ColumnId mention = kNoColumn;  // the first column as it was bound: copies keep it
  bool only = false;             // without the rows of the table's heirs

  ColumnId column(Ordinal ordinal) const { return first_column + ordinal; }
  Ordinal ordinal(ColumnId column) const { return column - first_column; }
  bool is_partitioned_by(ColumnId id) const {
    return table->partitioning && std::ranges::contains(table->partitioning->columns, ordinal(id));
  }
  ColumnSet all_columns() const { return ColumnSet::range(first_column, table->columns.size()); }
};

struct Assignment {
  ColumnId column = kNoColumn;
  const Expr* expr = nullptr;
};

struct AggregateCall {
  ColumnId column = kNoColumn;  // the result
  const AggregateFunction* function = nullptr;
  ExprList args;
  bool distinct = false;
  const Expr* filter = nullptr;  // the arguments are evaluated only on rows that pass it
  Order order;
};

enum class FrameUnit : uint8_t { Rows, Range, Groups };
enum class FrameEdge : uint8_t {
  UnboundedPreceding,
  Preceding,
  CurrentRow,
  Following,
  UnboundedFollowing,
};

struct FrameBound {
  FrameEdge edge = FrameEdge::CurrentRow;
  // Of Preceding and Following. For Rows and Groups a constant bigint. For Range, the value of the
  // sort key at the bound, computed from the current row, such as `key - 5`; its type may be wider
  // than the key's.
  const Expr* offset = nullptr;
};

struct Frame {
  FrameUnit unit = FrameUnit::Range;
  FrameBound start{FrameEdge::UnboundedPreceding};
  FrameBound end{FrameEdge::CurrentRow};
  // In a native query. It alone has the EXCLUDE that there may be.
  std::string_view written;
  bool excludes = false;
};

struct WindowCall {
  ColumnId column = kNoColumn;  // the result
  const WindowFunction* function = nullptr;
  const AggregateFunction* aggregate = nullptr;  // in place of `function`
  ExprList args;
  const Expr* filter = nullptr;
  Frame frame;
};

// A right join is a left join with its inputs swapped.
enum class JoinKind : uint8_t {
  Inner,
  Left,
  Full,
  Semi,    // each left row that has a match, once
  Anti,    // each left row that has none
  Mark,    // each left row, with a column that says whether it has one
  Single,  // as Left, but a second match is an error
};

// Whether the right input's columns are in the output.
constexpr bool emits_right(JoinKind kind) {
  return kind != JoinKind::Semi && kind != JoinKind::Anti && kind != JoinKind::Mark;
}

// Two expressions of one type, one over each input of a join.
struct JoinKey {
  const Expr* left = nullptr;
  const Expr* right = nullptr;
  bool nulls_match = false;
};

// Rows written out. With no rows it is the empty relation; with one row and no columns, the input
// of a SELECT without FROM.
struct Values {
  ColumnList columns;
  size_t row_count = 0;
  ExprList cells;  // row by row
};

// generate_series: from `start` to `stop`, inclusive. With an input, each of its rows is repeated
// with every value of that row's series.
struct Series {
  ColumnId column = kNoColumn;
  const Expr* start = nullptr;
  const Expr* stop = nullptr;
  const Expr* step = nullptr;
};

// Where a query has the call of a function that gives rows.
enum class CallPlace : uint8_t {
  From,
  SelectList,  // several calls there give their rows side by side
  LateralView,
  OuterLateralView,  // an input row for which it gives none is kept, with NULLs
};

// The rows of native calls, such as unnest(tags). With an input, each of its rows is repeated with
// every row that the calls give for it.
struct TableFunction {
  ExprList calls;
  ColumnList columns;
  CallPlace place = CallPlace::From;
  std::span<const std::string_view> column_types;  // as written, if the query has to declare them
  std::optional<double> rows;                      // of one call, if they can be told
};

// Reads the shared subplan of that number: `columns[i]` is a fresh name for its `sources[i]`.
struct CteScan {
  uint32_t cte = 0;
  ColumnList columns;
  ColumnList sources;
};

// Keeps the rows on which every conjunct is true.
struct Filter {
  ExprList conjuncts;
};

// Keeps some of the input's columns and adds fresh ones, each computed from the input's.
struct Project {
  ColumnSet kept;
  std::span<const Assignment> computed;
};

// One row for each group, with the keys under their own ids. With no keys, exactly one row.
//
// With grouping sets it aggregates once for each set, and `set_index` (integer) tells which. Keys
// outside the set come out NULL, so they come out as the fresh `key_outputs`, one for each key in
// ascending order. An empty set gives exactly one row.
struct Aggregate {
  ColumnSet keys;
  std::span<const AggregateCall> calls;
  std::span<const ColumnSet> grouping_sets;
  ColumnList key_outputs;
  ColumnId set_index = kNoColumn;
};

// Adds a column for each call.
struct Window {
  ColumnSet partition;
  Order order;
  std::span<const WindowCall> calls;
};

inline ColumnSet keys_in_every_set(const Aggregate& aggregate) {
  ColumnSet keys = aggregate.keys;
  for (const ColumnSet& set : aggregate.grouping_sets) keys &= set;
  return keys;
}

// `columns[i]` is fresh, and holds `sources[input][i]`, of the same type.
struct UnionAll {
  ColumnList columns;
  std::span<const ColumnList> sources;
};

// The rows of its first input, the seed, and of every round of its second, the step. In each round
// a WorkScan gives the rows that the one before added. It ends when a round adds none.
struct Recursion {
  ColumnId table = kNoColumn;  // names the work table; an outer column of whatever reads that
  UnionAll rows;
  bool distinct = false;           // a row that is there already is not added
  std::optional<uint64_t> enough;  // it may end once it has this many rows
};

// Reads the work table of the nearest enclosing Recursion of that name, column by column.
struct WorkScan {
  ColumnId table = kNoColumn;
  ColumnList columns;
};

// The first rows in `order`. Both numbers are constant bigints, or absent; NULL counts as absent.
struct Limit {
  const Expr* count = nullptr;
  const Expr* offset = nullptr;
  Order order;
};

}  // namespace sextant
