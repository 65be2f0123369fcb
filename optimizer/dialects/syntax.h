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
  // '...' and "..." are both strings, in which a backslash before one of these characters is an
  // escape as in C. Empty: "..." is a name, and a backslash is itself.
  std::string_view backslash_escapes;
  // # begins a comment, -- does so only before a space, and comments do not nest.
  bool has_hash_comments = false;
  // || and && are OR and AND.
  bool has_logical_symbols = false;
  // Any run of symbols is an operator, as @> and <-> are.
  bool has_open_operators = true;
  // Its users can define operators.
  bool has_user_operators = false;
  // ? is the next parameter, and this before a name is the parameter of that name. 0: neither is.
  char parameter_prefix = '\0';
  // ${name} is replaced by a setting before the text is read, even within a string.
  bool substitutes_settings = false;
  // A number may end in the letters of its type, as in 1L and 2.5D.
  bool has_number_suffixes = false;
  // x -> x + 1 is a function.
  bool has_lambdas = false;
  // s.lower() is lower(s).
  bool has_method_calls = false;
  // SEMI JOIN and ANTI JOIN. Sextant takes them in any dialect, but not at the cost of an alias in
  // a query for an engine that lacks them.
  bool has_filtering_joins = true;
  bool has_trailing_commas = false;
  // In a call of one of these with three arguments, the first is a unit of time and not a column.
  std::span<const std::string_view> calls_with_unit;

  // Those that the dialect adds, or that bind more or less tightly than in PostgreSQL.
  std::span<const InfixOperator> operators;
  // #2 is the second column of FROM, and ORDER BY 2 COLLATE c sorts by the second of the result.
  bool has_positional_references = false;
  // A string may stand for an alias.
  bool has_string_aliases = false;
  // These take the name of an argument that is a column, as for a field, unless it is given one.
  std::span<const std::string_view> name_reading_calls;
  // Columns that every table has, and that its definition does not show.
  std::span<const std::string_view> system_columns;
  // Words and symbols of forms that Sextant does not parse. A syntax error at one is its refusal.
  std::span<const std::string_view> unsupported_words;
  // Words that begin a clause or a join, and so are no alias without AS.
  std::span<const std::string_view> clause_words;
  // Calls that need no parentheses, beside CURRENT_DATE and its kin.
  std::span<const std::string_view> bare_calls;

  // An unquoted name is folded to lower case, and a quoted one matches exactly. Otherwise a name
  // keeps its case and matches in any.
  bool folds_names = true;
  // A select list's alias may be used later in that list, and in WHERE.
  bool has_lateral_aliases = false;
  // A subquery in FROM sees the items to its left without LATERAL.
  bool has_implicit_lateral = false;
  // Where * has a column that USING shares: ahead of the others, or in its place on the left. Or
  // the engine keeps either side's, by rules of its own.
  enum class SharedColumn : uint8_t { First, InPlace, Unsettled };
  SharedColumn shared_column = SharedColumn::First;
  // In GROUP BY p, ROLLUP (q), two items of the select list are two keys even if they are equal.
  bool groups_by_items = false;
  // In HAVING, QUALIFY or an expression of ORDER BY, an alias may win over a column of its name.
  bool aliases_may_hide_columns = true;
  // In FROM f(x) AS e, where f gives one value, `e` is that value and not a row.
  bool function_alias_is_value = false;
  // The first column of VALUES. The others count on from its last digit.
  std::string_view first_values_column = "column1";
  NullOrder null_order = NullOrder::Greatest;

  // Words that name another type than they do in PostgreSQL. `decimal` stands for a bare one.
  std::span<const TypeWord> types;

  constexpr bool nulls_first(bool descends) const {
    return null_order != NullOrder::Last && descends == (null_order == NullOrder::Greatest);
  }
};

}  // namespace sextant
