#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "optimizer/ast/ast.h"

namespace sextant {

// Predicts the name that an engine gives a result column without an alias. Most engines print the
// expression, each in its own way: `a + 1` from table t is "(a + 1)" in DuckDB and "t.a + Int64(1)"
// in DataFusion.
//
// This handles the plain forms: columns, simple literals, arithmetic, calls without clauses and
// CASE. It returns nothing for any other, since a name must be exactly right.
class ExpressionNamer {
 public:
  ExpressionNamer() = default;
  ExpressionNamer(const ExpressionNamer&) = delete;
  ExpressionNamer& operator=(const ExpressionNamer&) = delete;
  virtual ~ExpressionNamer() = default;

  std::optional<std::string> name_of(const sql::ast::Expr& expr);

 protected:
  // Marks the whole name as unknown.
  std::string unknown();
  std::string text_of(const sql::ast::Expr& expr);
  std::string listed(sql::ast::Exprs exprs, std::string_view separator);

  virtual std::string column(const sql::ast::ColumnRef& column) = 0;
  // `digits` has no needless leading zero, and may have a fraction.
  virtual std::string number(std::string_view digits) { return std::string(digits); }
  // `text` has no quote and no backslash.
  virtual std::string string(std::string_view text) = 0;
  virtual std::string infix(const std::string& left, std::string_view op, const std::string& right);
  virtual std::string call(const sql::ast::Call& call) = 0;
  virtual std::string choice(const sql::ast::Case& node) = 0;
  virtual std::string cast(const sql::ast::Cast& node) = 0;

 private:
  std::string constant(const sql::ast::Constant& node);

  bool is_known_ = true;
};

}  // namespace sextant
