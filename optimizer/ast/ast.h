#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "optimizer/ast/precedence.h"
#include "optimizer/ast/token.h"
#include "optimizer/build/set_operator.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/functions/comparison.h"
#include "optimizer/ir/operators.h"

// The syntax tree of expressions and queries. Every node lives in an arena.

namespace sextant::sql::ast {

// An identifier. `text` is in lower case unless the name is quoted, and empty if it is absent.
struct Name : Identifier {
  Offset at = 0;
  std::string_view written;  // in the query's letter case, unless the dialect folds names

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
  std::optional<uint32_t> length;         // the n of varchar(n) or char(n)
  std::optional<uint32_t> second_digits;  // the p of time(p) or timestamp(p)
  std::string_view word;                  // the first word, after any schema
  bool is_varying = false;
  bool has_zone = false;
  Tokens tokens;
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
  bool excludes = false;  // an EXCLUDE clause leaves out some rows between the bounds
  Tokens tokens;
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

// One change to the columns of a star: EXCLUDE (column), REPLACE (value AS column) or RENAME
// (column AS name).
struct StarChange {
  Path column;
  const Expr* value = nullptr;
  Name name;
};

struct Star {
  Path qualifier;
  std::span<const StarChange> changes;
};

struct Constant {
  enum class Kind : uint8_t { Null, True, False, Number, String, Bytes };
  Kind kind = Kind::Null;
  std::string_view text;
};

struct Parameter {
  uint32_t number = 0;  // 0 for a named parameter
  std::string_view name;
};

struct Default {};

// A scalar function that is spelt as a symbol or with keywords.
struct Operator {
  std::string_view name;
  Exprs args;
};

// A call of a function. `name` and `args` are normalized to Sextant's own function, so that
// POSITION(a IN b) is strpos(b, a).
struct Call {
  std::string_view name;
  Exprs args;
  bool star = false;
  bool distinct = false;
  SortItems order;
  const Expr* filter = nullptr;
  const Window* over = nullptr;

  Name function;  // as the query names it
  Path schema;
  bool has_keywords = false;  // keywords separate the arguments, or WITHIN GROUP follows them
  // Names a part of the call that only an engine can interpret, such as "IGNORE NULLS". Empty if
  // there is none.
  std::string_view refusal;
  Tokens head;  // the tokens before FILTER and OVER
};

// A form that only an engine can interpret, such as a subscript, an array or a lambda.
struct Special {
  // What the "not supported" error calls the form.
  std::string_view construct;
  // The name that the form gives a result column, as (row).f gives "f".
  std::string_view name;
  // The operand that names the column if `name` is empty, as `a` does in a[1].
  const Expr* subject = nullptr;
  // Whether Sextant can treat the form as just its subject, as for COLLATE "C".
  bool changes_nothing = false;
  bool is_condition = false;
  Names variables;  // those that a lambda or a list comprehension declares
  const Query* query = nullptr;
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

// IS TRUE or IS FALSE, or IS UNKNOWN if `value` is empty.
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

// IN, ANY or ALL, over `query` if that is set and otherwise over `list`.
struct Quantified {
  Comparison op = Comparison::Equal;
  bool all = false;
  const Expr* left = nullptr;
  const Query* query = nullptr;
  Exprs list;
  bool is_array = false;  // the list is written ARRAY[...]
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

struct Operand {
  const Expr* expr = nullptr;
  Tokens tokens;  // with any parentheses around it
};

// The source text of an expression. It is empty for a node that the parser has made up, such as the
// LIKE under the NOT that `a NOT LIKE b` becomes.
struct Written {
  Tokens tokens;
  std::span<const Operand> operands;  // the outermost expressions among the tokens, in order
  Precedence precedence = Precedence::Atom;
};

struct Expr {
  using Node = std::variant<ColumnRef, Star, Constant, Parameter, Default, Operator, Call, Cast,
                            Compare, Connective, Not, IsNull, IsTruth, Between, Quantified, Exists,
                            Subquery, Case, Row, Special>;
  Offset at = 0;
  Node node;
  mutable Written written;  // set once the whole expression is parsed

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&node);
  }
};

struct FromItem;
using FromItems = std::span<const FromItem* const>;

struct NamedTable {
  Path path;
  bool only = false;  // ONLY: leave out the rows of tables that inherit from this one
};

struct DerivedTable {
  const Query* query = nullptr;
  bool lateral = false;
};

struct TableFunction {
  const Expr* call = nullptr;
  CallPlace place = CallPlace::From;
  bool with_ordinality = false;
};

struct JoinStep {
  Offset at = 0;
  JoinKind kind = JoinKind::Inner;
  bool swapped = false;  // a RIGHT join, whose `kind` is that of the mirrored LEFT join
  bool natural = false;
  bool as_of = false;
  const FromItem* right = nullptr;
  const Expr* on = nullptr;
  Names using_columns;
};

// Joins from left to right.
struct JoinChain {
  const FromItem* first = nullptr;
  std::span<const JoinStep> steps;
};

// One option of Virtuoso's TABLE OPTION (loop, index name).
struct TableOption {
  Name name;
  Name argument;
};

struct FromItem {
  Offset at = 0;
  std::variant<NamedTable, DerivedTable, TableFunction, JoinChain> node;
  Name alias;
  Names column_aliases;
  std::span<const TypeName* const>
      column_types;  // only for a function: either none, or one for each column alias
  std::span<const TableOption> options;
  bool is_sampled = false;
};

// An element of GROUP BY.
struct Grouping {
  enum class Kind : uint8_t { Set, Rollup, Cube, Sets };
  Kind kind = Kind::Set;
  Offset at = 0;
  Exprs exprs;                      // for Kind::Set
  std::span<const Grouping> parts;  // for the other kinds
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
  bool group_by_all = false;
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
  bool by_name = false;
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
  std::string_view text;  // the text of `query`
  bool materialized = false;
};

struct Query {
  Offset at = 0;
  std::span<const Cte> with;
  bool recursive = false;
  std::variant<const Select*, Values, SetChain, const Query*> body;
  SortItems order;  // ORDER BY ALL is one item, a star
  const Expr* limit = nullptr;
  const Expr* offset = nullptr;
  bool with_ties = false;
  // A clause that changes no row, but that only an engine can obey, such as FOR UPDATE.
  std::string_view engine_clause;

  bool has_tail() const {
    return !order.empty() || limit != nullptr || offset != nullptr || !engine_clause.empty();
  }
};

}  // namespace sextant::sql::ast
