#pragma once

#include <string>
#include <vector>

#include "optimizer/ast/ast.h"
#include "optimizer/build/native_builder.h"
#include "optimizer/sql/parse/source.h"

namespace sextant::sql {

// Copies the tokens of one expression into the text of a native call, and leaves a hole for each
// operand that is bound separately. Literals, rows and whatever mentions a lambda's variable stay
// in the text. So
//
//   list_filter(tags, t -> len(t) > least + 1)   gives   list_filter({0}, t -> len(t) > {1})
//
// with `tags` and `least + 1` in the holes.
class Transcript {
 public:
  // For a call, FILTER and OVER are left out.
  Transcript(const Source& source, const ast::Expr& expr);

  // Returns the tokens' text, with no holes and no comments.
  static std::string verbatim(const Source& source, Tokens tokens);

  NativeText& text() { return text_; }
  std::span<const ast::Expr* const> holes() const { return holes_; }
  // The calls that stayed in the text.
  std::span<const ast::Call* const> inner_calls() const { return inner_calls_; }

 private:
  explicit Transcript(const Source& source) : source_(source) {}

  void add(const ast::Expr& expr, Tokens tokens);
  void add_operand(const ast::Operand& operand, Cohesion least);
  void add_cast(const ast::Cast& cast, const ast::Operand& operand);
  void add_tokens(Tokens tokens);
  void add_space_before(const Token* token);
  bool stays_in_text(const ast::Expr& expr) const;
  bool mentions_variable(const ast::Expr& expr) const;

  const Source& source_;
  NativeText text_;
  std::vector<const ast::Expr*> holes_;
  std::vector<const ast::Call*> inner_calls_;
  std::vector<ast::Name> variables_;  // declared by the enclosing lambdas
  const Token* previous_ = nullptr;   // null at the start, and after a hole
  bool is_at_start_ = true;
  int depth_ = 0;
};

}  // namespace sextant::sql
