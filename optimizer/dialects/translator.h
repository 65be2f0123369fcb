#pragma once

#include <absl/container/flat_hash_map.h>

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "optimizer/dialects/expr_writer.h"
#include "optimizer/types/calendar.h"

namespace sextant {

// How an engine spells one of Sextant's functions. In a pattern, {0} is the first argument, {#0} is
// that argument as a 32-bit integer, and {*} is all the arguments.
struct FunctionPattern {
  static constexpr int kAnyArity = -1;

  std::string_view name;
  int arity = kAnyArity;
  std::string_view pattern;  // empty: the function's own name, with its arguments
  // The pattern applies only if every integer argument is a positive literal.
  bool needs_positive_literals = false;
};

// Writes expressions so that an engine computes the same values as Sextant, in types of the same
// kind and scale, and refuses those for which it cannot. For example, `a / b` on integers is
// written with // for DuckDB and with DIV for Spark. This class has what most engines share, and
// each engine's subclass overrides what differs.
class Translator : public ExprWriter {
 public:
  using ExprWriter::ExprWriter;

  std::string value(const Expr* expr) final;
  std::string comparand(const Expr* expr) final;
  // A term that may fail is evaluated only after those that guard it.
  std::vector<std::string> conjuncts(ExprList conditions) final;
  std::string aggregate(const AggregateCall& call, std::string_view counts) final;
  std::string window(const WindowCall& call, const Window& window) final;
  std::string sort_key(std::string_view text, SortKey key) const final;
  bool needs_utc() const final { return needs_utc_; }

 protected:
  // An exact number as text, with the digits that it can have before and after the point.
  struct Number {
    std::string text;
    int whole = 0;
    int scale = 0;
  };

  // The text of an aggregate call, except for the function's name.
  struct AggregateText {
    const AggregateCall& call;
    DataType type;  // the type of the first argument
    std::string first;
    std::string rest;  // the other arguments, and the order
    std::string_view over;

    std::string called(std::string_view function, std::string_view argument) const;
    std::string called(std::string_view function) const { return called(function, first); }
  };

  using NamedOperands = std::span<const std::pair<std::string, std::string>>;
  static constexpr std::string_view kOperandsName = "sextant_operands";
  // Patterns for substring that handle a start below 1 themselves, since some engines count such a
  // start from the end of the text.
  static constexpr std::string_view kSubstringFrom =
      "substr({0}, CASE WHEN ({#1} < 1) IS TRUE THEN 1 ELSE {#1} END)";
  static constexpr std::string_view kSubstringFor =
      "substr({0}, CASE WHEN ({#1} < 1) IS TRUE THEN 1 ELSE {#1} END, CASE WHEN ({#1} >= 1) IS "
      "TRUE THEN {#2} WHEN ({#1} + {#2} < 1) IS TRUE THEN 0 ELSE {#1} + {#2} - 1 END)";

  // translator.cc
  std::string operand(const Expr* expr);
  // Like operand(), for one that will be written more than once. Refuses a volatile one.
  std::string repeatable(const Expr* expr);
  std::string as_integer(const Expr* expr);
  std::string list(ExprList exprs);
  std::string joined(const Expr* connective);
  // Whether the engine short-circuits AND and OR. If not, it may evaluate any of their terms.
  virtual bool stops_at_deciding_term() const { return false; }
  virtual std::string case_when(const Expr* expr);
  // `parts` are conditions and their results in turn, then perhaps a default.
  virtual std::string choice(std::span<const std::string> parts, DataType type) const;
  virtual std::string parameter(const Expr* expr) const;
  // Whether the engine compares a `narrow` with a `wide` as it would after widening it.
  virtual bool compares_unwidened(DataType narrow, DataType wide) const;
  // Writes a lambda that evaluates `body` with kOperandsName bound to a struct of the operands. It
  // is called only if has_lambdas().
  virtual std::string with_operands(NamedOperands operands, std::string_view body) const;
  virtual bool has_lambdas() const { return false; }

  // translate_numbers.cc
  static DataType widest_decimal(int scale);
  static std::string infix(std::string_view left, std::string_view op, std::string_view right);
  static std::string power_of_ten(int exponent);
  virtual std::string cast_to(std::string_view text, DataType type) const;
  virtual std::string cast(const Expr* expr);
  [[noreturn]] void refuse_cast(DataType from, DataType to) const;
  // Adjusts a value so that the engine's cast of it gives Sextant's result, as by rounding it first
  // for an engine that truncates.
  virtual std::string ready_for_cast(std::string text, DataType from, DataType to) const = 0;
  virtual std::string arithmetic(const Expr* expr);
  virtual std::string integer_arithmetic(const Expr* expr, std::string_view op);
  std::string divisor(const Expr* division) { return divisor(division, division->args[1]); }
  // Whether the engine's division by zero gives NULL or infinity instead of an error. If so,
  // division_failure() writes an expression that raises the error.
  virtual bool divides_by_zero(DataType /*quotient*/) const { return false; }
  virtual std::string division_failure(std::string_view divisor, DataType type) const;
  virtual std::string decimal_operation(const Expr* expr, const Number& left, const Number& right);
  // Writes a product of decimals rounded to Sextant's scale, for an engine that would keep every
  // place.
  std::string rounded_product(const Expr* expr);
  static bool drops_places(const Expr* expr);
  virtual std::string quotient(const Number& dividend, const Number& divisor,
                               DataType result) const = 0;
  // Writes the quotient in double precision if the dividend has no room for `shifted_scale` places.
  // Returns nothing if an exact quotient is possible.
  std::optional<std::string> inexact_quotient(const Number& dividend, const Number& divisor,
                                              int shifted_scale, DataType result) const;
  // Writes round, trunc, floor or ceil.
  virtual std::string rounding(const Expr* expr) = 0;
  std::string rounding_call(const Expr* expr);
  // Implements rounding() with casts, for an engine whose casts of decimals round.
  std::string rounded_by_cast(const Expr* expr);
  void require_rounding(const Expr* expr, bool holds) const;

  // translate_times.cc
  static std::string_view field_name(TimeField field);
  static std::string extracted(std::string_view field, std::string_view source);
  // Writes a date plus or minus a number of days, or the difference of two dates.
  virtual std::string date_arithmetic(std::string_view op, const Expr* date, const Expr* other);
  virtual bool has_time_arithmetic(std::string_view op, const Expr* left, const Expr* right) const;
  // Returns "" if the engine cannot extract the field.
  virtual std::string time_field(TimeField field, DataType type, const std::string& source) const;
  virtual bool truncates_to(TimeField unit) const;
  virtual bool truncates_in_session_zone() const { return false; }

  // translate_calls.cc
  virtual std::string call(const Expr* expr);
  // The engine's own patterns. They are tried in order, before those that all engines share, and
  // the first that fits a call is used.
  virtual std::span<const FunctionPattern> function_patterns() const = 0;
  // Writes a match whose pattern may hold an escape character. `op` is LIKE or ILIKE.
  virtual std::string escaped_like(ExprList args, std::string_view op) = 0;
  static bool has_no_escape(ExprList args);
  std::string fill(std::string_view pattern, ExprList args);

  // translate_aggregates.cc
  // Writes any aggregate but a sum or an average.
  virtual std::string other_aggregate(std::string_view name, const AggregateText& text);
  [[noreturn]] void refuse_aggregate(std::string_view name) const;
  virtual bool sums_intervals() const { return false; }
  // Whether the engine sums bigints in a wider type than bigint.
  virtual bool widens_sums() const { return false; }
  virtual std::string window_key(ColumnId key, const Frame& /*frame*/) const { return column(key); }
  virtual void check_window_call(const WindowCall& /*call*/) const {}
  virtual bool takes_any_window_count() const { return false; }
  // Writes the distance of a RANGE frame's bound. Returns "" if the engine would not compute the
  // bound as Sextant does.
  virtual std::string range_offset(DataType key, const Expr* distance);
  static bool has_range_offset(const Frame& frame);

 private:
  // The operands that the current call or cast has written so far, and which of them it has
  // repeated.
  struct Operands {
    struct Operand {
      const Expr* expr;
      std::string text;
      bool is_repeated = false;
    };
    std::vector<Operand> list;
    absl::flat_hash_map<const Expr*, size_t> places;
  };

  std::string fresh_value(const Expr* expr);
  std::string with_named_operands(const Expr* expr, Operands& operands);
  std::string unchecked_value(const Expr* expr);
  std::string condition(const Expr* expr);
  std::string connective(const Expr* expr);
  std::string truth(const Expr* expr);
  std::string comparison(const Expr* expr);

  std::optional<std::string> inexact_mean(const Expr* exact);
  std::string decimal_arithmetic(const Expr* expr);
  // `right` has the value of the division's second operand.
  std::string divisor(const Expr* division, const Expr* right);
  Number number(const Expr* expr);

  std::string time_arithmetic(const Expr* expr);
  std::string time_field(const Expr* expr);
  std::string time_truncation(const Expr* expr);
  std::string like(const Expr* expr);

  std::string aggregate_over(const AggregateCall& call, std::string_view counts,
                             std::string_view over);
  std::string total(const AggregateText& text, const Expr* summed);
  std::string frame(const Frame& frame, Order order);

  Operands* operands_ = nullptr;
  bool needs_utc_ = false;
};

inline bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

}  // namespace sextant
