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
  // Whether 1e3, and whether 1.5, is a double.
  bool exponent_makes_float = false;
  bool fraction_makes_float = false;
  bool length_makes_float = false;  // of a number that no decimal holds
  // In a row of values, a NULL field is a value like any other.
  bool rows_are_values = false;
  bool casts_cut_text = true;  // to the length of varchar(n)
};

// Spells out, with Sextant's own functions, what a dialect means by a call or a cast. What it
// cannot spell out throws Unimplemented.
class Reader {
 public:
  Reader(std::string_view dialect, const ReadingRules& rules) : dialect_(dialect), rules_(rules) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  const ReadingRules& rules() const { return rules_; }

  virtual Meaning meaning_of(std::string_view name) const = 0;
  // For a name whose meaning is Redefined. This one has what the dialects share.
  virtual const Expr* call(const ExprKit& kit, std::string_view name, ExprVector args) const;
  virtual const Expr* cast(const ExprKit& kit, const Expr* arg, DataType type) const;
  // The type of its avg, where Sextant's gives the decimal `mean`.
  virtual DataType average_type(DataType mean, DataType averaged) const = 0;
  // Whether that is always `mean`.
  virtual bool averages_as_sextant() const { return false; }
  virtual void check_aggregate(std::string_view /*name*/, DataType /*argument*/) const {}

 protected:
  using Vocabulary = absl::flat_hash_map<std::string_view, Meaning>;

  // What several dialects have taken from PostgreSQL.
  static constexpr std::string_view kBorrowedWords =
      "|| & cbrt sinh cosh tanh length greatest least translate contains make_date "
      "any_value random bool_and bool_or stddev variance covar_pop covar_samp median";
  // Each list is of words between spaces. They add to those that all dialects share.
  static Vocabulary vocabulary(std::initializer_list<std::string_view> same,
                               std::string_view redefined);
  static Meaning look_up(const Vocabulary& words, std::string_view name);

  [[noreturn]] void refuse(std::string_view construct) const;
  static bool is_positive_literal(const Expr* expr);
  // Four places more than the type has, as in an average or a quotient.
  static DataType with_added_places(DataType type);

  virtual const Expr* divide(const ExprKit& kit, const Expr* dividend,
                             const Expr* divisor) const = 0;
  virtual const Expr* divide_wholly(const ExprKit& kit, const Expr* dividend,
                                    const Expr* divisor) const;
  // NULL in place of 0, unless the dialect raises the error.
  virtual const Expr* unless_zero(const ExprKit& kit, const Expr* divisor) const;
  virtual const Expr* field(const ExprKit& kit, std::string_view name, const Expr* source) const;
  static const Expr* exact_field(const ExprKit& kit, std::string_view name, const Expr* source);
  // Conditions and results of a CASE that gives where a substring begins. `from_end` is that place
  // for a negative start, and `past_end` one that gives nothing.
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
