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
  // Identifies the mention in the query's text, by the first_column that it had when it was bound.
  // A copy of the scan gets new columns, but keeps this id.
  ColumnId mention = kNoColumn;
  bool only = false;  // without the rows of the table's heirs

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
  // The offset is set only for Preceding and Following. In a Rows or Groups frame it is a constant
  // bigint. In a Range frame it is the value of the sort key at the bound, computed from the
  // current row, such as `key - 5`; its type may be wider than the key's.
  const Expr* offset = nullptr;
};

struct Frame {
  FrameUnit unit = FrameUnit::Range;
  FrameBound start{FrameEdge::UnboundedPreceding};
  FrameBound end{FrameEdge::CurrentRow};
  // The frame's text, in a native query. An EXCLUDE clause is kept only in this text, and
  // `excludes` says whether there is one.
  std::string_view written;
  bool excludes = false;
};

struct WindowCall {
  ColumnId column = kNoColumn;  // the result
  const WindowFunction* function = nullptr;
  const AggregateFunction* aggregate = nullptr;  // set instead of `function` for an aggregate
  ExprList args;
  const Expr* filter = nullptr;
  Frame frame;

  // Whether the result depends on the frame, as that of rank() or lag() does not.
  bool reads_frame() const {
    using enum WindowKind;
    return function == nullptr || function->kind == FirstValue || function->kind == LastValue ||
           function->kind == NthValue;
  }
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

// A list of rows, as in VALUES. With no rows it is the empty relation. With one row and no columns
// it is the input of a SELECT without FROM.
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

// Where in a query a set-returning function is called.
enum class CallPlace : uint8_t {
  From,
  SelectList,  // several calls there give their rows side by side
  LateralView,
  OuterLateralView,  // keeps an input row that yields no rows, padded with NULLs
};

// The rows of native calls, such as unnest(tags). With an input, each of its rows is repeated with
// every row that the calls give for it.
struct TableFunction {
  ExprList calls;
  ColumnList columns;
  CallPlace place = CallPlace::From;
  // The columns' types as written, if the query has to declare them.
  std::span<const std::string_view> column_types;
  // The number of rows that one call gives, if it is known.
  std::optional<double> rows;
};

// Reads the CTE with the number `cte`. `columns[i]` is a fresh id for the CTE's column
// `sources[i]`.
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

// Gives one row for each group, in which the keys keep their input ids. With no keys it gives
// exactly one row.
//
// With grouping sets it aggregates once for each set, and the integer column `set_index` tells
// which set a row belongs to. A key is NULL in the rows of a set that lacks it, so the keys cannot
// keep their ids. They come out as the fresh `key_outputs`, one for each key in ascending order of
// id. An empty set gives exactly one row.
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

// Each `columns[i]` is a fresh id. In the rows of a given input it holds that input's column
// `sources[input][i]`, which has the same type.
struct UnionAll {
  ColumnList columns;
  std::span<const ColumnList> sources;
};

// WITH RECURSIVE. Gives the rows of its first input, the seed, and those of every round of its
// second input, the step. In each round, a WorkScan in the step reads the rows that the previous
// round added. The recursion ends when a round adds none.
struct Recursion {
  // Names the work table. Any subtree that reads the table has this id among its outer columns.
  ColumnId table = kNoColumn;
  UnionAll rows;
  bool distinct = false;           // duplicate rows are not added, as with UNION
  std::optional<uint64_t> enough;  // the recursion may stop once it has this many rows
};

// Reads the work table of the nearest enclosing Recursion with the same `table`. The columns
// correspond to the recursion's by position.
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
