#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "optimizer/ast/ast.h"

namespace sextant {

// Most engines name a column without an alias by printing its expression, each in a way of its own.
// This walks the plain forms: columns, simple literals, arithmetic, calls without clauses and CASE.
// It gives nothing for any other, since a name that is nearly right is wrong.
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
  // Digits without a needless zero in front, and perhaps a fraction.
  virtual std::string number(std::string_view digits) { return std::string(digits); }
  // Without a quote or a backslash.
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
