#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "optimizer/ast/offset.h"
#include "optimizer/build/set_operator.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/functions/comparison.h"
#include "optimizer/ir/operators.h"

// The syntax of expressions and queries. Every node lives in an arena.

namespace sextant::sql::ast {

// An unquoted name is in lower case. An absent one is empty.
struct Name : Identifier {
  Offset at = 0;

  bool empty() const { return text.empty(); }
};
using Names = std::span<const Name>;
using Path = Names;  // a.b.c

struct TypeName {
  DataType type;          // opaque if unknown
  std::string_view text;  // as written
  Offset at = 0;
  bool any_scale = false;  // numeric without a precision
  bool serial = false;
  bool padded = false;
  std::optional<uint32_t> length;  // of a string
};

struct Expr;
struct Query;
using Exprs = std::span<const Expr* const>;

struct SortItem {
  const Expr* expr = nullptr;
  Direction direction = Direction::Ascending;
  bool nulls_first = false;
};
using SortItems = std::span<const SortItem>;

struct FrameBound {
  FrameEdge edge = FrameEdge::CurrentRow;
  const Expr* offset = nullptr;
};

struct Frame {
  FrameUnit unit = FrameUnit::Range;
  FrameBound start{FrameEdge::UnboundedPreceding};
  FrameBound end;
};

struct Window {
  Name name;  // in a WINDOW clause
  Name base;
  Exprs partition;
  SortItems order;
  std::optional<Frame> frame;
};

struct ColumnRef {
  Path path;
};

struct Star {
  Path qualifier;
};

struct Constant {
  enum class Kind : uint8_t { Null, True, False, Number, String, Bytes };
  Kind kind = Kind::Null;
  std::string_view text;
};

struct Parameter {
  uint32_t number = 0;
};

struct Default {};

// A scalar function that is spelt as a symbol or with keywords.
struct Operator {
  std::string_view name;
  Exprs args;
};

struct Call {
  std::string_view name;
  Exprs args;
  bool star = false;
  bool distinct = false;
  SortItems order;
  const Expr* filter = nullptr;
  const Window* over = nullptr;
};

struct Cast {
  const Expr* arg = nullptr;
  const TypeName* type = nullptr;
};

struct Compare {
  Comparison op = Comparison::Equal;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};

struct Connective {
  bool is_and = true;
  Exprs terms;
};

struct Not {
  const Expr* arg = nullptr;
};

// A row is NULL when all its fields are, and NOT NULL when none is.
struct IsNull {
  const Expr* arg = nullptr;
  bool negated = false;
};

// IS TRUE, IS FALSE, or with no value IS UNKNOWN.
struct IsTruth {
  const Expr* arg = nullptr;
  std::optional<bool> value;
};

struct Between {
  const Expr* arg = nullptr;
  const Expr* low = nullptr;
  const Expr* high = nullptr;
  bool symmetric = false;
};

// IN, ANY and ALL, over a query or else a list.
struct Quantified {
  Comparison op = Comparison::Equal;
  bool all = false;
  const Expr* left = nullptr;
  const Query* query = nullptr;
  Exprs list;
};

struct Exists {
  const Query* query = nullptr;
};

struct Subquery {
  const Query* query = nullptr;
  std::string_view text;
};

struct Case {
  const Expr* operand = nullptr;
  Exprs branches;  // WHEN, THEN, WHEN, THEN, ...
  const Expr* otherwise = nullptr;
};

struct Row {
  Exprs fields;
};

struct Expr {
  using Node = std::variant<ColumnRef, Star, Constant, Parameter, Default, Operator, Call, Cast,
                            Compare, Connective, Not, IsNull, IsTruth, Between, Quantified, Exists,
                            Subquery, Case, Row>;
  Offset at = 0;
  Node node;

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&node);
  }
};

struct FromItem;
using FromItems = std::span<const FromItem* const>;

struct NamedTable {
  Path path;
};

struct DerivedTable {
  const Query* query = nullptr;
  bool lateral = false;
};

struct TableFunction {
  Name name;
  Exprs args;
};

struct JoinStep {
  Offset at = 0;
  JoinKind kind = JoinKind::Inner;
  bool swapped = false;  // RIGHT
  bool natural = false;
  const FromItem* right = nullptr;
  const Expr* on = nullptr;
  Names using_columns;
};

// Joins from left to right.
struct JoinChain {
  const FromItem* first = nullptr;
  std::span<const JoinStep> steps;
};

// In Virtuoso's TABLE OPTION (loop, index name).
struct TableOption {
  Name name;
  Name argument;
};

struct FromItem {
  Offset at = 0;
  std::variant<NamedTable, DerivedTable, TableFunction, JoinChain> node;
  Name alias;
  Names column_aliases;
  std::span<const TableOption> options;
};

// An element of GROUP BY.
struct Grouping {
  enum class Kind : uint8_t { Set, Rollup, Cube, Sets };
  Kind kind = Kind::Set;
  Offset at = 0;
  Exprs exprs;                      // of Set
  std::span<const Grouping> parts;  // of the others
};

struct SelectItem {
  const Expr* expr = nullptr;
  Name alias;
};

struct Select {
  bool distinct = false;
  Exprs distinct_on;
  std::span<const SelectItem> items;
  FromItems from;
  const Expr* where = nullptr;
  std::span<const Grouping> group_by;
  bool distinct_sets = false;  // GROUP BY DISTINCT
  const Expr* having = nullptr;
  std::span<const Window> windows;
  const Expr* qualify = nullptr;
};

struct ValuesRow {
  Offset at = 0;
  Exprs cells;
};

struct Values {
  std::span<const ValuesRow> rows;
};

struct SetStep {
  Offset at = 0;
  SetOperator op = SetOperator::Union;
  bool all = false;
  const Query* right = nullptr;
};

// Set operations from left to right.
struct SetChain {
  const Query* first = nullptr;
  std::span<const SetStep> steps;
};

struct Cte {
  Name name;
  Names columns;
  const Query* query = nullptr;
  std::string_view text;  // of the query
  bool materialized = false;
};

struct Query {
  Offset at = 0;
  std::span<const Cte> with;
  bool recursive = false;
  std::variant<const Select*, Values, SetChain, const Query*> body;
  SortItems order;
  const Expr* limit = nullptr;
  const Expr* offset = nullptr;
  bool with_ties = false;

  bool has_tail() const { return !order.empty() || limit != nullptr || offset != nullptr; }
};

}  // namespace sextant::sql::ast
