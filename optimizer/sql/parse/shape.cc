#include "optimizer/sql/parse/shape.h"

#include <absl/strings/ascii.h>

#include <vector>

#include "optimizer/sql/parse/scanner.h"

namespace sextant::sql {
namespace {

// The words are literals, so that each comparison compiles to a few instructions.
template <size_t... Sizes>
bool is_among(std::string_view word, const char (&... words)[Sizes]) {
  return ((word == std::string_view(words, Sizes - 1)) || ...);
}

class ShapeWriter {
 public:
  // `text` must outlive the writer. A word must already be in lower case.
  void add(TokenKind kind, std::string_view text) {
    switch (kind) {
      case TokenKind::Word: add_word(text); break;
      case TokenKind::QuotedName: tokens_.emplace_back(text); break;
      case TokenKind::Symbol: add_symbol(text); break;
      default: add_value(kind == TokenKind::Number ? text : "");
    }
  }

  std::string text() const {
    std::string text;
    std::string_view previous = "(";
    for (const std::string_view token : tokens_) {
      if (!is_among(previous, "(", "[", ".", "::") && !is_among(token, ")", "]", ",", ".", "::"))
        text += ' ';
      text += token;
      previous = token;
    }
    return text;
  }

 private:
  enum class List : uint8_t { Other, Values, Keys };

  std::string_view back(size_t places = 0) const {
    if (places >= tokens_.size()) return {};
    return tokens_[tokens_.size() - 1 - places];
  }

  void add_word(std::string_view word) {
    settle_position(
        is_among(word, "asc", "desc", "nulls", "having", "order", "limit", "offset", "union"));
    if (word == "by") lists_.back() = List::Keys;
    if (is_among(word, "select", "limit")) lists_.back() = List::Other;
    tokens_.push_back(word);
  }

  void add_symbol(std::string_view symbol) {
    settle_position(is_among(symbol, ",", ")", ";"));
    if (symbol == ";") return;
    if (is_among(symbol, "(", "["))
      lists_.push_back(back() == "in" || symbol == "[" ? List::Values : List::Other);
    if (is_among(symbol, ")", "]") && lists_.size() > 1) lists_.pop_back();
    tokens_.emplace_back(symbol);
  }

  void add_value(std::string_view number) {
    position_ = lists_.back() == List::Keys && is_among(back(), "by", ",") ? number : "";
    if (back() == "-" &&
        is_among(back(1), "(", "[", ",", "=", "<", ">", "<=", ">=", "<>", "between", "and"))
      tokens_.pop_back();
    if (lists_.back() == List::Values && back() == "," && back(1) == "?") {
      tokens_.pop_back();
    } else {
      tokens_.emplace_back("?");
    }
  }

  // In ORDER BY 2 the number names a column, but in ORDER BY 2 * price it is a literal.
  void settle_position(bool stands_alone) {
    constexpr size_t kMostDigits = 2;
    if (stands_alone && !position_.empty() && position_.size() <= kMostDigits)
      tokens_.back() = position_;
    position_ = {};
  }

  std::vector<std::string_view> tokens_;
  std::vector<List> lists_{List::Other};  // one for each open bracket
  std::string_view position_;             // the last number, if it may be a column's position
};

}  // namespace

std::string shape_text(std::string_view text, DialectId dialect) {
  const std::string lowered = absl::AsciiStrToLower(text);
  ShapeWriter writer;
  Scanner scanner(text, dialect);
  for (Lexeme token = scanner.next(); token.kind != TokenKind::End; token = scanner.next()) {
    const std::string_view source = token.kind == TokenKind::Word ? lowered : text;
    writer.add(token.kind, source.substr(token.begin, token.end - token.begin));
  }
  writer.add(TokenKind::Symbol, ";");
  return writer.text();
}

}  // namespace sextant::sql
