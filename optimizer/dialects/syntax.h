#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "optimizer/ast/precedence.h"
#include "optimizer/types/data_type.h"

namespace sextant {

struct InfixOperator {
  std::string_view spelling;
  sql::Precedence precedence = sql::Precedence::Other;
};

struct TypeWord {
  std::string_view word;
  DataType type;
};

// Where NULL sorts if the query does not say.
enum class NullOrder : uint8_t { Greatest, Least, Last };

// Where a dialect's text differs from PostgreSQL's. One grammar serves them all: a form that only
// one engine has needs an entry here only if its text would mean something else to another.
struct Syntax {
  // If this is not empty, '...' and "..." are both strings, in which a backslash before one of
  // these characters is an escape as in C. If it is empty, "..." is a name and a backslash is an
  // ordinary character.
  std::string_view backslash_escapes;
  // # begins a comment, -- does so only before a space, and comments do not nest.
  bool has_hash_comments = false;
  // || and && are OR and AND.
  bool has_logical_symbols = false;
  // Any run of symbols is an operator, as @> and <-> are.
  bool has_open_operators = true;
  // Users can define operators.
  bool has_user_operators = false;
  // The character that introduces a named parameter, as in :name or $name. If it is set, ? is also
  // the next positional parameter. 0 means that neither form exists.
  char parameter_prefix = '\0';
  // ${name} is replaced by a setting before the text is read, even within a string.
  bool substitutes_settings = false;
  // A number may end in the letters of its type, as in 1L and 2.5D.
  bool has_number_suffixes = false;
  // x -> x + 1 is a function.
  bool has_lambdas = false;
  // s.lower() is lower(s).
  bool has_method_calls = false;
  // The dialect has SEMI JOIN and ANTI JOIN. Sextant accepts them in any dialect, except that in a
  // native query for an engine that lacks them, SEMI or ANTI is first tried as a table's alias.
  bool has_filtering_joins = true;
  bool has_trailing_commas = false;
  // Functions whose first argument, if there are three, is a unit of time and not a column, as in
  // `dateadd(day, 1, d)`.
  std::span<const std::string_view> calls_with_unit;

  // Operators that the dialect adds, or that bind more or less tightly than in PostgreSQL.
  std::span<const InfixOperator> operators;
  // #2 is the second column of FROM, and ORDER BY 2 COLLATE c sorts by the second of the result.
  bool has_positional_references = false;
  // A string may stand for an alias.
  bool has_string_aliases = false;
  // Functions whose result depends on the name of a column argument, unless the call names that
  // argument itself. For example, struct(a) has a field named a.
  std::span<const std::string_view> name_reading_calls;
  // Columns that every table has, and that its definition does not show.
  std::span<const std::string_view> system_columns;
  // Words and symbols of forms that Sextant does not parse. A syntax error at one of them is
  // reported as "not supported".
  std::span<const std::string_view> unsupported_words;
  // Words that begin a clause or a join, and so cannot be an alias without AS.
  std::span<const std::string_view> clause_words;
  // Functions that are called without parentheses, besides standard ones such as CURRENT_DATE.
  std::span<const std::string_view> bare_calls;

  // An unquoted name is folded to lower case, and a quoted one matches exactly. Otherwise a name
  // keeps its case and matches in any.
  bool folds_names = true;
  // A select list's alias may be used later in that list, and in WHERE.
  bool has_lateral_aliases = false;
  // A subquery in FROM sees the items to its left without LATERAL.
  bool has_implicit_lateral = false;
  // Where * puts a column that USING merges: before all others, or in its place in the left table.
  // Unsettled means that the engine keeps either side's column, by rules of its own.
  enum class SharedColumn : uint8_t { First, InPlace, Unsettled };
  SharedColumn shared_column = SharedColumn::First;
  // In GROUP BY p, ROLLUP (q), two items of the select list are two keys even if they are equal.
  bool groups_by_items = false;
  // In HAVING, QUALIFY or an expression of ORDER BY, an alias may win over a column of its name.
  bool aliases_may_hide_columns = true;
  // In FROM f(x) AS e, where f gives one value, `e` is that value and not a row.
  bool function_alias_is_value = false;
  // A row value IS NULL if all its fields are, and a call that gives several columns in a select
  // list gives them as one such value.
  bool has_row_values = false;
  // SELECT DISTINCT may be ordered by a value that it does not select.
  bool orders_distinct_by_any = true;
  // The name of the first column of VALUES. The others count up from its last digit.
  std::string_view first_values_column = "column1";
  NullOrder null_order = NullOrder::Greatest;

  // Type names that mean something else than in PostgreSQL. The entry `decimal` is for a decimal
  // without a precision.
  std::span<const TypeWord> types;

  constexpr bool nulls_first(bool descends) const {
    return null_order != NullOrder::Last && descends == (null_order == NullOrder::Greatest);
  }
};

}  // namespace sextant
