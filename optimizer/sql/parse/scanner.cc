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
    std::to_array<std::string_view>({"!~*", "->>", "<=>", ">>>", "<=", ">=", "<>",
                                     "!=",  "==",  "||",  "::",  ":=", "=>", "!~",
                                     "~*",  "<<",  ">>",  "->",  "//", "**", "&&"});

bool starts_word(char c) { return absl::ascii_isalpha(c) || c == '_' || !absl::ascii_isascii(c); }

bool continues_word(char c) { return starts_word(c) || absl::ascii_isdigit(c); }

}  // namespace

Scanner::Scanner(std::string_view text, DialectId dialect)
    : text_(text),
      syntax_(dialect_of(dialect).syntax()),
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

// In a dialect with # comments, -- needs a space after it, so 5--3 is a subtraction.
bool Scanner::at_line_comment() const {
  const bool at_dashes = peek() == '-' && peek(1) == '-';
  if (!syntax_.has_hash_comments) return at_dashes;
  return peek() == '#' || (at_dashes && !absl::ascii_isgraph(peek(2)));
}

bool Scanner::skip_block_comment() {
  size_t depth = 0;
  while (at_ < text_.size()) {
    if (peek() == '/' && peek(1) == '*' && (depth == 0 || !syntax_.has_hash_comments)) {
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
  // B'...', N'...', R'...' and U&'...': bits, national characters, a raw string and Unicode
  // escapes.
  const size_t prefix = first == 'u' && peek(1) == '&' ? 2 : 1;
  if (peek(prefix) == '\'' && (prefix == 2 || std::string_view("bnr").contains(first))) {
    at_ += prefix;
    const TokenKind kind = scan_quoted(TokenKind::String);
    return kind == TokenKind::String ? TokenKind::OtherLiteral : kind;
  }
  if (starts_word(first)) {
    while ((continues_word(peek()) && !at_no_break_space()) || peek() == '$') ++at_;
    return TokenKind::Word;
  }
  if (absl::ascii_isdigit(first) || (first == '.' && absl::ascii_isdigit(peek(1)))) {
    return scan_number();
  }
  if ((first == '\'' || first == '"') && !syntax_.backslash_escapes.empty()) {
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
  const size_t begin = at_;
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
  const char next = absl::ascii_tolower(peek());
  const bool has_base = text_.substr(begin, at_ - begin) == "0" && absl::ascii_isxdigit(peek(1)) &&
                        std::string_view("box").contains(next);
  const bool has_groups = next == '_' && absl::ascii_isdigit(peek(1));
  if (!has_base && !has_groups &&
      !(syntax_.has_number_suffixes && starts_word(next) && !at_no_break_space())) {
    return TokenKind::Number;
  }
  while (absl::ascii_isalnum(peek()) || peek() == '_' || (has_groups && peek() == '.')) ++at_;
  return TokenKind::OtherLiteral;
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

// Returns the length of the operator here, for a dialect in which any run of symbols is one. A
// final sign belongs to the next operand, as in a<-1, unless it ends a known operator such as -|-.
size_t Scanner::open_operator_length() const {
  constexpr size_t kLongestOperator = 63;
  std::string_view run = text_.substr(at_, kLongestOperator);
  run = run.substr(0, run.find_first_not_of(kOperatorCharacters));
  if (syntax_.parameter_prefix != '\0') run = run.substr(0, run.find('?'));
  if (run.size() <= 1) return run.size();
  run = run.substr(0, std::min(run.find("--"), run.find("/*")));
  if (run == "-|-" || run == "#-" || run == "?-") return run.size();
  return std::max<size_t>(run.find_last_not_of("+-") + 1, 1);
}

TokenKind Scanner::scan_symbol() {
  if (const size_t length = syntax_.has_open_operators ? open_operator_length() : 0; length > 0) {
    at_ += length;
    return TokenKind::Symbol;
  }
  const std::string_view rest = text_.substr(at_);
  const auto* symbol = std::ranges::find_if(kLongSymbols, [&](std::string_view candidate) {
    return candidate.front() == rest.front() && rest.starts_with(candidate);
  });
  at_ += symbol == kLongSymbols.end() ? 1 : symbol->size();
  return TokenKind::Symbol;
}

}  // namespace sextant::sql
