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

// How an engine spells one of Sextant's functions. In a pattern {0} is the first argument, {#0} the
// same as an integer, and {*} all of them.
struct FunctionPattern {
  static constexpr int kAnyArity = -1;

  std::string_view name;
  int arity = kAnyArity;
  std::string_view pattern;              // empty: the function's own name, with its arguments
  bool needs_positive_literals = false;  // for every integer argument
};

// Writes expressions so that an engine computes Sextant's values, in types of the same kind and
// scale. What it cannot write so, it refuses. This class has what most engines share, and each
// engine's own overrides it where that one differs.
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

  // An aggregate call, all but its name.
  struct AggregateText {
    const AggregateCall& call;
    DataType type;  // of the first argument
    std::string first;
    std::string rest;  // the other arguments, and the order
    std::string_view over;

    std::string called(std::string_view function, std::string_view argument) const;
    std::string called(std::string_view function) const { return called(function, first); }
  };

  using NamedOperands = std::span<const std::pair<std::string, std::string>>;
  static constexpr std::string_view kOperandsName = "sextant_operands";
  // Some engines count a start below 1 from the end of the text.
  static constexpr std::string_view kSubstringFrom =
      "substr({0}, CASE WHEN ({#1} < 1) IS TRUE THEN 1 ELSE {#1} END)";
  static constexpr std::string_view kSubstringFor =
      "substr({0}, CASE WHEN ({#1} < 1) IS TRUE THEN 1 ELSE {#1} END, CASE WHEN ({#1} >= 1) IS "
      "TRUE THEN {#2} WHEN ({#1} + {#2} < 1) IS TRUE THEN 0 ELSE {#1} + {#2} - 1 END)";

  // translator.cc
  std::string operand(const Expr* expr);
  // For an operand that is written more than once.
  std::string repeatable(const Expr* expr);
  std::string as_integer(const Expr* expr);
  std::string list(ExprList exprs);
  std::string joined(const Expr* connective);
  // Otherwise any term of an AND or an OR may be evaluated.
  virtual bool stops_at_deciding_term() const { return false; }
  virtual std::string case_when(const Expr* expr);
  // `parts` are conditions and their results in turn, then perhaps a default.
  virtual std::string choice(std::span<const std::string> parts, DataType type) const;
  virtual std::string parameter(const Expr* expr) const;
  // Whether the engine compares a `narrow` with a `wide` as it would after widening it.
  virtual bool compares_unwidened(DataType narrow, DataType wide) const;
  // `body`, in which kOperandsName is a struct of the operands. Only where has_lambdas().
  virtual std::string with_operands(NamedOperands operands, std::string_view body) const;
  virtual bool has_lambdas() const { return false; }

  // translate_numbers.cc
  static DataType widest_decimal(int scale);
  static std::string infix(std::string_view left, std::string_view op, std::string_view right);
  static std::string power_of_ten(int exponent);
  virtual std::string cast_to(std::string_view text, DataType type) const;
  virtual std::string cast(const Expr* expr);
  [[noreturn]] void refuse_cast(DataType from, DataType to) const;
  // The value in a form whose cast gives what Sextant's does.
  virtual std::string ready_for_cast(std::string text, DataType from, DataType to) const = 0;
  virtual std::string arithmetic(const Expr* expr);
  virtual std::string integer_arithmetic(const Expr* expr, std::string_view op);
  std::string divisor(const Expr* division) { return divisor(division, division->args[1]); }
  // Whether the engine answers this division by zero with NULL or infinity, and then what fails.
  virtual bool divides_by_zero(DataType /*quotient*/) const { return false; }
  virtual std::string division_failure(std::string_view divisor, DataType type) const;
  virtual std::string decimal_operation(const Expr* expr, const Number& left, const Number& right);
  // For an engine that keeps every place of a product.
  std::string rounded_product(const Expr* expr);
  static bool drops_places(const Expr* expr);
  virtual std::string quotient(const Number& dividend, const Number& divisor,
                               DataType result) const = 0;
  // The quotient in double precision, if the dividend cannot be shifted to that scale exactly.
  std::optional<std::string> inexact_quotient(const Number& dividend, const Number& divisor,
                                              int shifted_scale, DataType result) const;
  // round, trunc, floor and ceil.
  virtual std::string rounding(const Expr* expr) = 0;
  std::string rounding_call(const Expr* expr);
  // For an engine whose casts of decimals round.
  std::string rounded_by_cast(const Expr* expr);
  void require_rounding(const Expr* expr, bool holds) const;

  // translate_times.cc
  static std::string_view field_name(TimeField field);
  static std::string extracted(std::string_view field, std::string_view source);
  // A date and a number of days, or two dates.
  virtual std::string date_arithmetic(std::string_view op, const Expr* date, const Expr* other);
  virtual bool has_time_arithmetic(std::string_view op, const Expr* left, const Expr* right) const;
  // Empty if the engine has no way.
  virtual std::string time_field(TimeField field, DataType type, const std::string& source) const;
  virtual bool truncates_to(TimeField unit) const;
  virtual bool truncates_in_session_zone() const { return false; }

  // translate_calls.cc
  virtual std::string call(const Expr* expr);
  // Tried in order, before those that all engines have. The first that fits a call is used.
  virtual std::span<const FunctionPattern> function_patterns() const = 0;
  // For a pattern that may hold an escape. `match` is the pattern of the call up to that.
  virtual std::string escaped_like(ExprList args, std::string_view op) = 0;
  static bool has_no_escape(ExprList args);
  std::string fill(std::string_view pattern, ExprList args);

  // translate_aggregates.cc
  // Any but a sum, a count or an average.
  virtual std::string other_aggregate(std::string_view name, const AggregateText& text);
  [[noreturn]] void refuse_aggregate(std::string_view name) const;
  virtual bool sums_intervals() const { return false; }
  // Otherwise it adds up bigints in a bigint.
  virtual bool widens_sums() const { return false; }
  virtual std::string window_key(ColumnId key, const Frame& /*frame*/) const { return column(key); }
  virtual void check_window_call(const WindowCall& /*call*/) const {}
  virtual bool takes_any_window_count() const { return false; }
  // Empty if the engine would not compute the frame's bound as Sextant does.
  virtual std::string range_offset(DataType key, const Expr* distance);
  static bool has_range_offset(const Frame& frame);

 private:
  // What the call or cast that is being written has used of its arguments.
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
