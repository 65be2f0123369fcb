#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "optimizer/dialects/target.h"
#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/operators.h"

namespace sextant {

inline constexpr size_t kMaxSqlBytes = size_t{16} << 20U;

// Writes the expressions of one query as an engine's SQL. There are two kinds. For a query in the
// engine's own dialect, emit/sql/native_writer.h gives them back as they were written. For any
// other, the engine's Translator spells out Sextant's meaning.
class ExprWriter {
 public:
  ExprWriter(const Target& target, ExprFactory& exprs)
      : target_(target), spelling_(target.spelling()), exprs_(exprs) {}
  ExprWriter(const ExprWriter&) = delete;
  ExprWriter& operator=(const ExprWriter&) = delete;
  virtual ~ExprWriter() = default;

  // Sets the text by which the SELECT that is being written refers to the column.
  void define(ColumnId column, std::string text) { columns_[column] = std::move(text); }
  const std::string& column(ColumnId column) const {
    const std::string& text = columns_.at(column);
    exprs_.charge_mention(text.size());
    return text;
  }

  virtual std::string value(const Expr* expr) = 0;
  // Writes an operand for which only the value matters and not the width of its type, as in a
  // comparison.
  virtual std::string comparand(const Expr* expr) = 0;
  // Writes conditions as terms that the caller joins with AND.
  virtual std::vector<std::string> conjuncts(ExprList conditions) = 0;
  // Like conjuncts(), but in a form that the engine can use as hash join keys.
  std::vector<std::string> join_conditions(ExprList conditions, const ColumnSet& right);

  // `counts` is the text of a condition. Unless it is empty, only the rows that pass it are
  // aggregated.
  virtual std::string aggregate(const AggregateCall& call, std::string_view counts) = 0;
  virtual std::string window(const WindowCall& call, const Window& window) = 0;
  virtual std::string sort_key(std::string_view text, SortKey key) const = 0;

  // series() writes a set-returning call for a select list. series_value() converts that call's
  // result, given as `text`, to the type of the series.
  virtual std::string series(const Series& op);
  virtual std::string series_value(std::string text, DataType /*type*/) const { return text; }

  // Whether some value depends on the session's time zone being UTC.
  virtual bool needs_utc() const = 0;

 protected:
  static std::string_view comparison_operator(Comparison op);
  static std::string over_clause(const std::vector<std::string>& partition,
                                 const std::vector<std::string>& order, std::string_view frame);
  // Wraps a row number in greatest(), for an engine with QueryForms::misplans_bounded_row_numbers.
  std::string shielded(std::string row_number) const;
  [[noreturn]] void refuse(std::string_view construct) const { spelling_.refuse(construct); }

  const Target& target_;
  const Spelling& spelling_;
  ExprFactory& exprs_;

 private:
  absl::flat_hash_map<ColumnId, std::string> columns_;
};

}  // namespace sextant
