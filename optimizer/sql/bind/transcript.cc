#include "optimizer/sql/bind/transcript.h"

#include <algorithm>
#include <initializer_list>

#include "optimizer/sql/bind/scope.h"

namespace sextant::sql {
namespace {

bool is_any(const Token& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(spellings, [&](std::string_view each) { return token.is(each); });
}

const Token* end_of(Tokens tokens) { return tokens.data() + tokens.size(); }

// `x::t` is written as CAST(x AS t), so that the two are one expression.
const ast::Cast* as_cast_of_operand(const ast::Expr& expr) {
  const auto* cast = expr.as<ast::Cast>();
  const std::span<const ast::Operand> operands = expr.written.operands;
  return cast != nullptr && operands.size() == 1 && operands.front().expr == cast->arg ? cast
                                                                                       : nullptr;
}

Cohesion cohesion_of(const ast::Expr& expr) {
  const auto* op = expr.as<ast::Operator>();
  switch (expr.written.precedence) {
    case Precedence::Sum: return Cohesion::Sum;
    case Precedence::Product: return Cohesion::Product;
    case Precedence::Postfix:
    case Precedence::Atom: {
      // INTERVAL 1 DAY is not closed on its right: a following word or sign could be read as part
      // of it.
      const bool is_open =
          expr.written.tokens.front().is("interval") && expr.written.tokens.size() > 2;
      return is_open ? Cohesion::Product : Cohesion::Atom;
    }
    default: return op != nullptr && op->name == "||" ? Cohesion::Concatenation : Cohesion::Loose;
  }
}

// Returns the least cohesion that an argument needs to replace this operand without parentheses.
Cohesion least_for(const ast::Operand& operand, const ast::Expr& parent) {
  const Tokens all = parent.written.tokens;
  const Token* before = operand.tokens.data() != all.data() ? operand.tokens.data() - 1 : nullptr;
  const Token* after = end_of(operand.tokens) != end_of(all) ? end_of(operand.tokens) : nullptr;
  if (before != nullptr && before->is("interval")) return Cohesion::Never;
  if (before != nullptr && after != nullptr &&
      is_any(*before, {"(", ",", "[", "when", "then", "else", "distinct", "by"}) &&
      is_any(*after, {")", ",", "]", "when", "then", "else", "end", "order", "asc", "desc"})) {
    return Cohesion::Loose;
  }
  if (parent.written.precedence == Precedence::Postfix && before == nullptr)
    return after->is("[") ? Cohesion::Name : Cohesion::Never;
  const Cohesion own =
      parent.written.precedence == Precedence::Atom ? Cohesion::Atom : cohesion_of(parent);
  if (own == Cohesion::Loose || own == Cohesion::Atom) return Cohesion::Atom;
  return before == nullptr ? own : static_cast<Cohesion>(std::to_underlying(own) + 1);
}

}  // namespace

Transcript::Transcript(const Source& source, const ast::Expr& expr) : source_(source) {
  const auto* call = expr.as<ast::Call>();
  add(expr, call != nullptr ? call->head : expr.written.tokens);
  text_.cohesion = as_cast_of_operand(expr) != nullptr ? Cohesion::Atom : cohesion_of(expr);
}

std::string Transcript::verbatim(const Source& source, Tokens tokens) {
  Transcript transcript(source);
  transcript.add_tokens(tokens);
  return transcript.text_.tail();
}

void Transcript::add(const ast::Expr& expr, Tokens tokens) {
  if (const ast::Cast* cast = as_cast_of_operand(expr)) {
    add_cast(*cast, expr.written.operands.front());
    return;
  }
  const size_t outer_variables = variables_.size();
  if (const auto* special = expr.as<ast::Special>())
    variables_.insert(variables_.end(), special->variables.begin(), special->variables.end());
  const Token* next = tokens.data();
  for (const ast::Operand& operand : expr.written.operands) {
    if (operand.tokens.data() >= end_of(tokens)) break;
    add_tokens({next, operand.tokens.data()});
    add_operand(operand, least_for(operand, expr));
    next = end_of(operand.tokens);
  }
  add_tokens({next, end_of(tokens)});
  variables_.resize(outer_variables);
}

void Transcript::add_operand(const ast::Operand& operand, Cohesion least) {
  const ast::Expr& expr = *operand.expr;
  if (!stays_in_text(expr)) {
    add_space_before(nullptr);
    text_.add_hole(least);
    holes_.push_back(&expr);
    return;
  }
  if (const auto* call = expr.as<ast::Call>()) inner_calls_.push_back(call);
  // The operand's tokens include any parentheses around the expression.
  add_tokens({operand.tokens.data(), expr.written.tokens.data()});
  if (++depth_ > kMaxExprDepth)
    source_.fail(expr.at, "operators are stacked too deep in a lambda",
                 ErrorCode::ResourceExhausted);
  add(expr, expr.written.tokens);
  --depth_;
  add_tokens({end_of(expr.written.tokens), end_of(operand.tokens)});
}

void Transcript::add_cast(const ast::Cast& cast, const ast::Operand& operand) {
  add_space_before(nullptr);
  text_.append("CAST(");
  is_at_start_ = true;
  add_operand(operand, Cohesion::Loose);
  text_.append(" AS ");
  is_at_start_ = true;
  add_tokens(cast.type->tokens);
  text_.append(")");
  previous_ = nullptr;
}

void Transcript::add_tokens(Tokens tokens) {
  for (const Token& token : tokens) {
    const std::string_view written = source_.text_of(token);
    if (written.contains('\0')) source_.unsupported(token.begin, "a NUL in a name or a string");
    add_space_before(&token);
    text_.append(written, token.kind == TokenKind::Word ? token.text : written);
  }
}

// Tokens with no space between them in the query get none here. A hole, passed as null, is spaced
// from everything but brackets and commas.
void Transcript::add_space_before(const Token* token) {
  bool has_space = false;
  if (previous_ != nullptr && token == previous_ + 1) {
    has_space = previous_->end != token->begin && !is_any(*previous_, {"(", "["}) &&
                !is_any(*token, {")", "]", ","});
  } else {
    has_space = (previous_ == nullptr || !is_any(*previous_, {"(", "["})) &&
                (token == nullptr || !is_any(*token, {")", "]", ",", ".", "["}));
  }
  if (has_space && !is_at_start_) text_.append(" ", "");
  is_at_start_ = false;
  previous_ = token;
}

bool Transcript::stays_in_text(const ast::Expr& expr) const {
  if (expr.as<ast::Constant>() != nullptr || expr.as<ast::Row>() != nullptr) return true;
  const auto* special = expr.as<ast::Special>();
  if (special != nullptr &&
      (expr.written.precedence == Precedence::Lambda || expr.written.tokens.size() == 1))
    return true;
  return !variables_.empty() && mentions_variable(expr);
}

bool Transcript::mentions_variable(const ast::Expr& expr) const {
  const Tokens tokens = expr.written.tokens;
  return std::ranges::any_of(tokens, [&](const Token& token) {
    const bool is_name = token.kind == TokenKind::Word || token.kind == TokenKind::QuotedName;
    if (!is_name || (&token != tokens.data() && (&token - 1)->is("."))) return false;
    return std::ranges::any_of(
        variables_, [&](const ast::Name& variable) { return matches(variable, token.text); });
  });
}

}  // namespace sextant::sql
