#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "optimizer/build/coercion.h"
#include "optimizer/build/plan_draft.h"
#include "optimizer/types/calendar.h"

namespace sextant {

// What a dialect means by the name of one of Sextant's functions or operators.
enum class Meaning : uint8_t {
  Same,
  Redefined,  // Reader::call spells it out
  Unknown,    // it may mean something else, and is not translated
};

// What a Reader builds expressions with.
struct ExprKit {
  ExprFactory& exprs;
  sql::Coercion& coercion;
  sql::PlanDraft& draft;

  const Expr* apply(std::string_view name, std::initializer_list<const Expr*> args) const;
  const Expr* integer(int64_t value) const;
};

// Where a dialect's literals, rows and conversions differ from PostgreSQL's.
struct ReadingRules {
  sql::CoercionRules coercion;
  // Whether a literal such as 1e3 is a double, and whether one such as 1.5 is.
  bool exponent_makes_float = false;
  bool fraction_makes_float = false;
  bool length_makes_float = false;  // a literal of more than 38 digits is a double
  // Whether a comparison of rows treats a NULL field as a value like any other.
  bool rows_are_values = false;
  bool casts_cut_text = true;  // a cast to varchar(n) truncates the text to n characters
};

// Expresses a dialect's calls and casts with Sextant's own functions. For example, `a / b` on
// integers divides as doubles in Spark, so both operands get a cast. A form that cannot be
// expressed throws Unimplemented.
class Reader {
 public:
  Reader(std::string_view dialect, const ReadingRules& rules) : dialect_(dialect), rules_(rules) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  const ReadingRules& rules() const { return rules_; }

  virtual Meaning meaning_of(std::string_view name) const = 0;
  // Builds a call of a name whose meaning is Redefined. The base version handles the cases that
  // dialects share.
  virtual const Expr* call(const ExprKit& kit, std::string_view name, ExprVector args) const;
  virtual const Expr* cast(const ExprKit& kit, const Expr* arg, DataType type) const;
  // Returns the type of the dialect's avg over `averaged`, given that Sextant's avg has the decimal
  // type `mean`.
  virtual DataType average_type(DataType mean, DataType averaged) const = 0;
  // Whether average_type() always returns `mean`.
  virtual bool averages_as_sextant() const { return false; }
  virtual void check_aggregate(std::string_view /*name*/, DataType /*argument*/) const {}

 protected:
  using Vocabulary = absl::flat_hash_map<std::string_view, Meaning>;

  // Functions and operators that several dialects have taken from PostgreSQL.
  static constexpr std::string_view kBorrowedWords =
      "|| & cbrt sinh cosh tanh length greatest least translate contains make_date "
      "any_value random bool_and bool_or stddev variance covar_pop covar_samp median";
  // Builds a vocabulary from space-separated lists, on top of the names that all dialects share.
  static Vocabulary vocabulary(std::initializer_list<std::string_view> same,
                               std::string_view redefined);
  static Meaning look_up(const Vocabulary& words, std::string_view name);

  [[noreturn]] void refuse(std::string_view construct) const;
  static bool is_positive_literal(const Expr* expr);
  // Returns a decimal with four more places than `type`, as some engines use for an average or a
  // quotient.
  static DataType with_added_places(DataType type);

  virtual const Expr* divide(const ExprKit& kit, const Expr* dividend,
                             const Expr* divisor) const = 0;
  virtual const Expr* divide_wholly(const ExprKit& kit, const Expr* dividend,
                                    const Expr* divisor) const;
  // Returns the divisor with 0 replaced by NULL. A dialect that raises an error on division by zero
  // returns it unchanged.
  virtual const Expr* unless_zero(const ExprKit& kit, const Expr* divisor) const;
  virtual const Expr* field(const ExprKit& kit, std::string_view name, const Expr* source) const;
  static const Expr* exact_field(const ExprKit& kit, std::string_view name, const Expr* source);
  // Returns CASE conditions and results that map a substring's start of 0 or less to the position
  // that the dialect means. `from_end` is a negative start counted from the end of the text, and
  // `past_end` is a position that gives an empty string.
  virtual ExprVector odd_starts(const ExprKit& kit, const Expr* start, const Expr* from_end,
                                const Expr* past_end) const;
  // Whether concat, greatest and least give NULL if any argument is.
  virtual bool propagates_null() const { return true; }
  // Whether a cast to text gives what Sextant's does.
  virtual bool prints_alike(DataType type) const;

 private:
  const Expr* substring(const ExprKit& kit, ExprVector args) const;

  std::string_view dialect_;
  ReadingRules rules_;
};

}  // namespace sextant
