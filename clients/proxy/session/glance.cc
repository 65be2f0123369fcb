#include "clients/proxy/session/glance.h"

#include <absl/hash/hash.h>
#include <absl/strings/match.h>
#include <re2/re2.h>

#include <algorithm>
#include <initializer_list>

#include "optimizer/sql/parse/scanner.h"

namespace sextant::proxy {
namespace {

using sql::TokenKind;

class TokenWalk {
 public:
  explicit TokenWalk(std::string_view text) : text_(text), scanner_(text, kDefaultDialect) {
    advance();
  }

  void advance() { token_ = scanner_.next(); }
  TokenKind kind() const { return token_.kind; }
  size_t offset() const { return token_.begin; }
  std::string_view text() const { return text_.substr(token_.begin, token_.end - token_.begin); }

  bool is(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::any_of(spellings, [this](std::string_view each) {
      return each.size() == token_.end - token_.begin && absl::EqualsIgnoreCase(each, text());
    });
  }

  bool accept(std::initializer_list<std::string_view> spellings) {
    const bool matches = is(spellings);
    if (matches) advance();
    return matches;
  }

 private:
  std::string_view text_;
  sql::Scanner scanner_;
  sql::Lexeme token_;
};

// Gives where the query begins.
size_t skip_explain_options(TokenWalk& tokens) {
  const size_t start = tokens.offset();
  if (tokens.accept({"("})) {
    if (tokens.is({"select", "with", "("})) return start;
    while (tokens.kind() != TokenKind::End && !tokens.accept({")"})) tokens.advance();
  }
  tokens.accept({"analyze", "analyse"});
  tokens.accept({"verbose"});
  return tokens.offset();
}

bool names_relative_time(std::string_view literal) {
  static const RE2 kWord(R"((?i)\b(now|today|tomorrow|yesterday)\b)", RE2::Latin1);
  return RE2::PartialMatch(literal, kWord);
}

bool begins_write_of_query(TokenWalk& tokens) {
  if (!tokens.accept({"create"})) return tokens.is({"insert"});
  tokens.accept({"temp", "temporary", "unlogged"});
  return tokens.is({"table"});
}

}  // namespace

Glance glance_at(std::string_view statement) {
  Glance glance;
  TokenWalk tokens(statement);
  if (tokens.accept({"explain"})) glance.explained_at = skip_explain_options(tokens);
  glance.only_reads = tokens.is({"select", "with", "values", "table", "("});
  if (!glance.only_reads && !begins_write_of_query(tokens)) return {};

  bool has_select = false;
  for (bool follows_literal = false; tokens.kind() != TokenKind::End; tokens.advance()) {
    const TokenKind kind = tokens.kind();
    if (kind == TokenKind::Word) {
      has_select = has_select || tokens.is({"select"});
      glance.may_gain = glance.may_gain || (has_select && tokens.is({"from"}));
      glance.only_reads = glance.only_reads && !tokens.is({"into", "update", "delete"});
    }
    glance.has_parameters |= kind == TokenKind::Parameter;
    if (kind == TokenKind::Symbol && tokens.text() == ";") break;

    const bool is_literal =
        kind != TokenKind::Word && kind != TokenKind::QuotedName && kind != TokenKind::Symbol;
    glance.has_relative_time |=
        is_literal && kind != TokenKind::Number && names_relative_time(tokens.text());
    // Commas after literals are skipped too, so that IN (1, 2) and IN (1, 2, 3) have one shape.
    if (!is_literal && !(follows_literal && tokens.text() == ","))
      glance.shape = absl::HashOf(glance.shape, tokens.text());
    follows_literal = is_literal;
  }
  while (tokens.accept({";"})) continue;
  return tokens.kind() == TokenKind::End ? glance : Glance{};
}

bool opts_out(std::string_view statement) {
  static const RE2 kComment(R"((?i)(/\*|--)\s*sextant\s*[:=]\s*off\b)", RE2::Latin1);
  return RE2::PartialMatch(statement, kComment);
}

}  // namespace sextant::proxy
