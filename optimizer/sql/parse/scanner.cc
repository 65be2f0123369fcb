#include "optimizer/sql/parse/scanner.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace sextant::sql {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";  // as in SQL copied from a web page

// Longest first.
constexpr auto kLongSymbols =
    std::to_array<std::string_view>({"!~*", "->>", "<=>", "<=", ">=", "<>", "!=", "==", "||",
                                     "::", "!~", "~*", "<<", ">>", "->", "//", "**", "&&"});

bool starts_word(char c) { return absl::ascii_isalpha(c) || c == '_' || !absl::ascii_isascii(c); }

bool continues_word(char c) { return starts_word(c) || absl::ascii_isdigit(c); }

}  // namespace

Scanner::Scanner(std::string_view text, Dialect dialect)
    : text_(text),
      dialect_(dialect),
      at_(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0) {}

Lexeme Scanner::next() {
  Lexeme found = next_with_comments();
  while (found.kind == TokenKind::BlockComment) found = next_with_comments();
  return found;
}

Lexeme Scanner::next_with_comments() {
  while (at_ < text_.size()) {
    const size_t begin = at_;
    if (absl::ascii_isspace(peek())) {
      ++at_;
    } else if (at_no_break_space()) {
      at_ += kNoBreakSpace.size();
    } else if (at_line_comment()) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (peek() == '/' && peek(1) == '*') {
      const bool is_closed = skip_block_comment();
      return {is_closed ? TokenKind::BlockComment : TokenKind::Unclosed, begin, at_};
    } else {
      const TokenKind kind = scan_token();
      return {kind, begin, at_};
    }
  }
  return {TokenKind::End, at_, at_};
}

bool Scanner::at_no_break_space() const {
  return peek() == kNoBreakSpace[0] && peek(1) == kNoBreakSpace[1];
}

// To MySQL 5--3 is a subtraction.
bool Scanner::at_line_comment() const {
  const bool at_dashes = peek() == '-' && peek(1) == '-';
  if (dialect_ != Dialect::MySql) return at_dashes;
  return peek() == '#' || (at_dashes && !absl::ascii_isgraph(peek(2)));
}

bool Scanner::skip_block_comment() {
  size_t depth = 0;
  while (at_ < text_.size()) {
    if (peek() == '/' && peek(1) == '*' && (depth == 0 || dialect_ != Dialect::MySql)) {
      at_ += 2;
      ++depth;
    } else if (peek() == '*' && peek(1) == '/') {
      at_ += 2;
      if (--depth == 0) return true;
    } else {
      ++at_;
    }
  }
  return false;
}

TokenKind Scanner::scan_token() {
  const char first = absl::ascii_tolower(peek());
  if (peek(1) == '\'' && (first == 'e' || first == 'x')) {
    ++at_;
    return scan_quoted(first == 'e' ? TokenKind::EscapeString : TokenKind::HexString);
  }
  if (starts_word(first)) {
    while ((continues_word(peek()) && !at_no_break_space()) || peek() == '$') ++at_;
    return TokenKind::Word;
  }
  if (absl::ascii_isdigit(first) || (first == '.' && absl::ascii_isdigit(peek(1)))) {
    return scan_number();
  }
  if ((first == '\'' || first == '"') &&
      (dialect_ == Dialect::Spark || dialect_ == Dialect::MySql)) {
    return scan_quoted(TokenKind::BackslashString);
  }
  switch (first) {
    case '\'': return scan_quoted(TokenKind::String);
    case '"':
    case '`': return scan_quoted(TokenKind::QuotedName);
    case '$': return scan_dollar();
    default: return scan_symbol();
  }
}

TokenKind Scanner::scan_quoted(TokenKind kind) {
  const char quote = text_[at_++];
  const bool has_escapes = kind == TokenKind::EscapeString || kind == TokenKind::BackslashString;
  while (at_ < text_.size()) {
    const char c = text_[at_++];
    if (c == quote && peek() != quote) return kind;
    if (c == quote || (c == '\\' && has_escapes)) ++at_;
  }
  at_ = text_.size();
  return TokenKind::Unclosed;
}

void Scanner::skip_digits() {
  while (absl::ascii_isdigit(peek())) ++at_;
}

TokenKind Scanner::scan_number() {
  skip_digits();
  if (peek() == '.') {
    ++at_;
    skip_digits();
  }
  const size_t exponent = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
  if (absl::ascii_tolower(peek()) == 'e' && absl::ascii_isdigit(peek(exponent))) {
    at_ += exponent;
    skip_digits();
  }
  return TokenKind::Number;
}

TokenKind Scanner::scan_dollar() {
  if (absl::ascii_isdigit(peek(1))) {
    ++at_;
    skip_digits();
    return TokenKind::Parameter;
  }
  size_t length = 1;
  while (continues_word(peek(length))) ++length;
  if (peek(length) != '$') return scan_symbol();

  const std::string_view tag = text_.substr(at_, length + 1);
  const size_t close = text_.find(tag, at_ + tag.size());
  const bool closed = close != std::string_view::npos;
  at_ = closed ? close + tag.size() : text_.size();
  return closed ? TokenKind::DollarString : TokenKind::Unclosed;
}

TokenKind Scanner::scan_symbol() {
  const std::string_view rest = text_.substr(at_);
  const auto* symbol = std::ranges::find_if(kLongSymbols, [&](std::string_view candidate) {
    return candidate.front() == rest.front() && rest.starts_with(candidate);
  });
  at_ += symbol == kLongSymbols.end() ? 1 : symbol->size();
  return TokenKind::Symbol;
}

}  // namespace sextant::sql
