#include "optimizer/dialects/expression_names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/types/overloaded.h"

namespace sextant {

namespace ast = sql::ast;

std::optional<std::string> ExpressionNamer::name_of(const ast::Expr& expr) {
  std::string name = text_of(expr);
  return is_known_ ? std::optional(std::move(name)) : std::nullopt;
}

std::string ExpressionNamer::unknown() {
  is_known_ = false;
  return {};
}

std::string ExpressionNamer::listed(ast::Exprs exprs, std::string_view separator) {
  return absl::StrJoin(exprs, separator,
                       [&](std::string* out, const ast::Expr* expr) { *out += text_of(*expr); });
}

std::string ExpressionNamer::infix(const std::string& left, std::string_view op,
                                   const std::string& right) {
  return absl::StrCat("(", left, " ", op, " ", right, ")");
}

std::string ExpressionNamer::constant(const ast::Constant& node) {
  constexpr size_t kMostDigits = 9;
  const std::string_view text = node.text;
  if (node.kind == ast::Constant::Kind::String)
    return text.find_first_of("'\"\\") == std::string_view::npos ? string(text) : unknown();
  const auto is_digit_or_point = [](char c) { return absl::ascii_isdigit(c) || c == '.'; };
  const bool is_plain = node.kind == ast::Constant::Kind::Number && text.size() <= kMostDigits &&
                        std::ranges::all_of(text, is_digit_or_point) && !text.starts_with('.') &&
                        !text.ends_with('.') && !text.contains(".000") &&
                        (!text.starts_with('0') || text == "0" || text.starts_with("0."));
  return is_plain ? number(text) : unknown();
}

std::string ExpressionNamer::text_of(const ast::Expr& expr) {
  // A node that the parser made up has no tokens, and the query spelt it some other way.
  if (!is_known_ || expr.written.tokens.empty()) return unknown();
  return std::visit(
      Overloaded{
          [&](const ast::ColumnRef& node) { return column(node); },
          [&](const ast::Constant& node) { return constant(node); },
          [&](const ast::Operator& node) {
            if (node.args.size() != 2 || node.name.size() != 1 ||
                !std::string_view("+-*/%").contains(node.name)) {
              return unknown();
            }
            return infix(text_of(*node.args[0]), node.name, text_of(*node.args[1]));
          },
          [&](const ast::Compare& node) {
            if (!is_strict(node.op) || node.op == Comparison::NotEqual) return unknown();
            return infix(text_of(*node.left), spelling(node.op), text_of(*node.right));
          },
          [&](const ast::Call& node) {
            const bool is_plain = node.schema.empty() && node.refusal.empty() &&
                                  !node.has_keywords && node.order.empty() &&
                                  node.filter == nullptr && node.over == nullptr;
            return is_plain ? call(node) : unknown();
          },
          [&](const ast::Case& node) { return node.operand == nullptr ? choice(node) : unknown(); },
          [&](const ast::Cast& node) { return cast(node); },
          [&](const auto& /*node*/) { return unknown(); },
      },
      expr.node);
}

}  // namespace sextant
