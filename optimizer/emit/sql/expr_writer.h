#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "optimizer/emit/sql/spelling.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/operators.h"

namespace sextant::sql_out {

inline constexpr size_t kMaxSqlBytes = size_t{16} << 20U;

// Writes expressions so that the engine computes Sextant's values, in types of the same kind and
// scale. What it cannot write so, it refuses.
class ExprWriter {
 public:
  ExprWriter(Dialect dialect, ExprFactory& exprs) : dialect_(dialect), exprs_(exprs) {}

  // Says how the SELECT that is being written reaches the column.
  void define(ColumnId column, std::string text) { columns_[column] = std::move(text); }
  const std::string& column(ColumnId column) const {
    const std::string& text = columns_.at(column);
    exprs_.charge_mention(text.size());
    return text;
  }

  std::string value(const Expr* expr);
  // For where only the value matters, and not the width of its type.
  std::string comparand(const Expr* expr);
  // Terms to be joined by AND. One that may fail is evaluated only after those that guard it.
  std::vector<std::string> conjuncts(ExprList conditions);
  // The same, in a form that the engine can hash on.
  std::vector<std::string> join_conditions(ExprList conditions, const ColumnSet& right);

  // aggregate_sql.cc. Only the rows for which `counts`, if given, is true are aggregated.
  std::string aggregate(const AggregateCall& call, std::string_view counts = {});
  std::string window(const WindowCall& call, const Window& window);
  static std::string sort_key(std::string_view text, SortKey key);

  // Whether some value depends on the session's time zone.
  bool needs_utc() const { return needs_utc_; }

 private:
  // An exact number as text, with the digits that it can have before and after the point.
  struct Number {
    std::string text;
    int whole = 0;
    int scale = 0;
  };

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
  std::string operand(const Expr* expr);
  // For an operand that is written more than once.
  std::string repeatable(const Expr* expr);
  std::string as_integer(const Expr* expr);
  std::string condition(const Expr* expr);
  std::string connective(const Expr* expr);
  std::string truth(const Expr* expr);
  std::string comparison(const Expr* expr);
  std::string case_when(const Expr* expr);
  // `parts` are conditions and their results in turn, then perhaps a default.
  std::string choice(std::span<const std::string> parts, DataType type) const;
  std::string list(ExprList exprs);
  [[noreturn]] void refuse(std::string_view construct) const {
    sql_out::refuse(dialect_, construct);
  }

  // arithmetic_sql.cc
  std::string cast(const Expr* expr);
  std::string cast_to(std::string_view text, DataType type) const;
  std::optional<std::string> inexact_mean(const Expr* exact);
  std::string arithmetic(const Expr* expr);
  std::string integer_arithmetic(const Expr* expr);
  std::string decimal_arithmetic(const Expr* expr);
  std::string rounded_product(const Expr* expr);
  // `right` has the value of the division's second operand.
  std::string divisor(const Expr* division, const Expr* right);
  std::string divisor(const Expr* division) { return divisor(division, division->args[1]); }
  std::string quotient(const Number& dividend, const Number& divisor, DataType result) const;
  std::string rounding(const Expr* expr);
  Number number(const Expr* expr);

  // time_sql.cc
  std::string time_arithmetic(const Expr* expr);
  std::string time_field(const Expr* expr);
  std::string time_truncation(const Expr* expr);

  // function_sql.cc
  std::string call(const Expr* expr);
  std::string like(const Expr* expr);
  std::string fill(std::string_view pattern, ExprList args);

  // aggregate_sql.cc
  std::string aggregate_over(const AggregateCall& call, std::string_view counts,
                             std::string_view over);
  std::string frame(const Frame& frame, Order order);

  Dialect dialect_;
  ExprFactory& exprs_;
  absl::flat_hash_map<ColumnId, std::string> columns_;
  Operands* operands_ = nullptr;
  bool needs_utc_ = false;
};

}  // namespace sextant::sql_out
