#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "optimizer/ast/token.h"
#include "optimizer/dialects/dialect.h"

namespace sextant::sql {

inline constexpr std::string_view kOperatorCharacters = "+-*/<>=~!@#%^&|?";

struct Lexeme {
  TokenKind kind = TokenKind::End;
  size_t begin = 0;
  size_t end = 0;
};

// Finds where tokens begin and end. It accepts any bytes, and leaves errors to the parser.
class Scanner {
 public:
  explicit Scanner(std::string_view text, DialectId dialect = kDefaultDialect);

  Lexeme next();

  // As next(), but a block comment is a token too.
  Lexeme next_with_comments();

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool at_no_break_space() const;
  bool at_line_comment() const;
  bool skip_block_comment();
  void skip_digits();
  TokenKind scan_token();
  TokenKind scan_quoted(TokenKind kind);
  TokenKind scan_number();
  TokenKind scan_dollar();
  TokenKind scan_symbol();
  size_t open_operator_length() const;

  std::string_view text_;
  const Syntax& syntax_;
  size_t at_ = 0;
};

}  // namespace sextant::sql
