#include "optimizer/sql/parse/lexer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <string>

#include "optimizer/sql/parse/parse.h"

namespace sextant::sql {
namespace {

class Lexer {
 public:
  Lexer(const Source& source, Arena& arena)
      : source_(source),
        arena_(arena),
        folded_(arena.copy_text(absl::AsciiStrToLower(source.text))) {}

  std::vector<Token> run() {
    constexpr size_t kTypicalTokenBytes = 4;
    tokens_.reserve(source_.text.size() / kTypicalTokenBytes);
    Scanner scanner(source_.text, source_.dialect);
    for (Lexeme lexeme = scanner.next(); lexeme.kind != TokenKind::End; lexeme = scanner.next()) {
      add(lexeme);
    }
    const Offset end = tokens_.empty() ? 0 : tokens_.back().end;
    tokens_.push_back({.begin = end, .end = end});
    return std::move(tokens_);
  }

 private:
  void add(Lexeme lexeme) {
    Token token{.text = source_.text.substr(lexeme.begin, lexeme.end - lexeme.begin),
                .begin = static_cast<Offset>(lexeme.begin),
                .end = static_cast<Offset>(lexeme.end),
                .depth = static_cast<uint16_t>(open_.size()),
                .kind = lexeme.kind};
    switch (token.kind) {
      case TokenKind::Word:
        // 1st would otherwise read as a number and its alias.
        if (!tokens_.empty() && tokens_.back().kind == TokenKind::Number &&
            tokens_.back().end == token.begin) {
          source_.fail(tokens_.back().begin, "a number runs into a word; put a space between them");
        }
        token.text = folded_.substr(token.begin, token.text.size());
        break;
      case TokenKind::Symbol:
        if (source_.syntax().has_logical_symbols && (token.is("||") || token.is("&&"))) {
          token.text = token.is("||") ? "or" : "and";
          token.kind = TokenKind::Word;
        }
        match_brackets(token);
        break;
      case TokenKind::QuotedName:
        token.text = unquote(token.text);
        if (token.text.empty()) source_.fail(token.begin, "a quoted name cannot be empty");
        break;
      case TokenKind::String: token.text = unquote(token.text); break;
      case TokenKind::EscapeString:
        token.text = unescape(token);
        token.kind = TokenKind::String;
        break;
      case TokenKind::BackslashString:
        token.text = without_backslashes(token);
        token.kind = TokenKind::String;
        break;
      case TokenKind::DollarString: {
        const size_t tag = token.text.find('$', 1) + 1;
        token.text = token.text.substr(tag, token.text.size() - (2 * tag));
        token.kind = TokenKind::String;
        break;
      }
      case TokenKind::HexString: token.text = unhex(token); break;
      case TokenKind::Unclosed:
        source_.fail(token.begin, token.text.starts_with("/*") ? "this comment is never closed"
                                                               : "this quote is never closed");
      default: break;
    }
    tokens_.push_back(token);
  }

  void match_brackets(const Token& token) {
    if (token.is("(") || token.is("[") || token.is("{")) {
      if (open_.size() == source_.most_nesting) fail_nested_too_deeply(source_, token.begin);
      open_.push_back(tokens_.size());
    } else if ((token.is(")") || token.is("]") || token.is("}")) && !open_.empty()) {
      tokens_[open_.back()].span = tokens_.size() - open_.back();
      open_.pop_back();
    }
  }

  std::string_view unquote(std::string_view quoted) {
    const std::string_view quote = quoted.substr(0, 1);
    const std::string_view body = quoted.substr(1, quoted.size() - 2);
    if (!body.contains(quote)) return body;
    return arena_.copy_text(absl::StrReplaceAll(body, {{absl::StrCat(quote, quote), quote}}));
  }

  std::string_view unescape(const Token& token) {
    const std::string_view body = token.text.substr(2, token.text.size() - 3);
    std::string text;
    for (size_t i = 0; i < body.size(); ++i) {
      if (body[i] == '\\') {
        i += append_escape(body.substr(i), token.begin, text) - 1;
      } else {
        text += body[i];
        if (body[i] == '\'') ++i;
      }
    }
    return arena_.copy_text(text);
  }

  // Decodes a string's backslash escapes. A backslash before % or _ is kept, since LIKE needs it.
  std::string_view without_backslashes(const Token& token) {
    const std::string_view body = token.text.substr(1, token.text.size() - 2);
    const std::string_view as_in_c = source_.syntax().backslash_escapes;
    std::string text;
    for (size_t i = 0; i < body.size(); ++i) {
      if (body[i] != '\\') {
        text += body[i];
        if (body[i] == token.text.front()) ++i;
      } else if (as_in_c.contains(body[i + 1])) {
        i += append_escape(body.substr(i), token.begin, text) - 1;
      } else {
        const char escaped = body[++i];
        if (escaped == '%' || escaped == '_') text += '\\';
        text += escaped == 'Z' ? '\x1A' : escaped;
      }
    }
    return arena_.copy_text(text);
  }

  // Decodes the escape at the start of `rest` onto `text`, and returns the escape's length.
  size_t append_escape(std::string_view rest, Offset at, std::string& text) const {
    const auto digits = [&](size_t from, size_t most, std::string_view alphabet) {
      return std::min({rest.find_first_not_of(alphabet, from), from + most, rest.size()});
    };
    constexpr std::string_view kHex = "0123456789abcdefABCDEF";
    const char kind = rest[1];
    size_t length = std::string_view("bfnrt").contains(kind) ? 2 : digits(1, 3, "01234567");
    if (kind == 'x') length = digits(2, 2, kHex);
    if (kind == 'u' || kind == 'U') length = digits(2, kind == 'u' ? 4 : 8, kHex);
    if (length == 1) {
      text += kind;
      return 2;
    }
    std::string bytes;
    const bool known = absl::CUnescape(rest.substr(0, length), &bytes);
    if (!known || (bytes.size() == 1 && (bytes[0] == '\0' || !absl::ascii_isascii(bytes[0])))) {
      source_.unsupported(
          at, absl::StrCat("the escape ", rest.substr(0, length), ", which is not a character,"));
    }
    text += bytes;
    return length;
  }

  std::string_view unhex(const Token& token) {
    std::string bytes;
    if (!absl::HexStringToBytes(token.text.substr(2, token.text.size() - 3), &bytes)) {
      source_.fail(token.begin, "X'...' takes pairs of hexadecimal digits");
    }
    return arena_.copy_text(bytes);
  }

  const Source& source_;
  Arena& arena_;
  std::string_view folded_;
  std::vector<Token> tokens_;
  std::vector<size_t> open_;
};

}  // namespace

std::vector<Token> tokenize(const Source& source, Arena& arena) {
  if (source.text.size() > kMaxStatementBytes) {
    source.fail(0,
                absl::StrCat("a statement may be at most ", kMaxStatementBytes >> 20U, " MiB long"),
                ErrorCode::ResourceExhausted);
  }
  return Lexer(source, arena).run();
}

void fail_nested_too_deeply(const Source& source, Offset at) {
  source.fail(
      at, absl::StrCat("the statement is nested more than ", source.most_nesting, " levels deep"),
      ErrorCode::ResourceExhausted);
}

}  // namespace sextant::sql
