#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "optimizer/ast/ast.h"
#include "optimizer/sql/parse/lexer.h"

namespace sextant::sql {

// Steps through the tokens of one statement, and reads the pieces that every clause is made of.
class TokenCursor {
 public:
  TokenCursor(const Source& source, Arena& arena)
      : source_(source),
        arena_(arena),
        syntax_(source.syntax()),
        tokens_(*arena.make<std::vector<Token>>(tokenize(source, arena))) {}

 protected:
  using Words = std::initializer_list<std::string_view>;

  // Counts, while it lives, a level of nesting that has no parentheses, such as a NOT or a CASE.
  class Nested {
   public:
    explicit Nested(TokenCursor& cursor);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --cursor_.nesting_; }

   private:
    TokenCursor& cursor_;
  };

  const Source& source() const { return source_; }
  const Syntax& syntax() const { return syntax_; }
  Arena& arena() { return arena_; }

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  Offset here() const { return peek().begin; }
  const Token& advance() {
    const Token& token = peek();
    next_ = std::min(next_ + 1, tokens_.size() - 1);
    return token;
  }
  Tokens tokens_since(const Token& first) const { return {&first, &peek()}; }
  // The source text from `begin` to the end of the last token consumed.
  std::string_view text_since(Offset begin) const {
    return source_.text.substr(begin, tokens_[next_ - 1].end - begin);
  }

  bool at(std::string_view word) const { return peek().is(word); }
  bool at_any(Words words, size_t ahead = 0) const;
  bool accept(std::string_view word) {
    if (!at(word)) return false;
    ++next_;
    return true;
  }
  bool accept_any(Words words);
  // Takes the words only if all of them follow, in order.
  bool accept_all(Words words);
  void expect(std::string_view word);
  void expect_end();
  void skip_parentheses();

  // Throws a syntax error that names what was expected, and suggests a keyword if the token looks
  // like a misspelling of one.
  [[noreturn]] void fail_expected(std::string_view wanted) const;
  // Fails with Unimplemented if the next token is `word`.
  void refuse(std::string_view word, std::string_view construct) const;

  // Whether a string follows that the dialect accepts as an alias.
  bool at_string_alias() const;
  // Whether the token is a quoted name, or a word that is not reserved.
  bool at_name(size_t ahead = 0) const;
  ast::Name name(std::string_view wanted = "a name");
  // Reads a name where a reserved word is allowed too, as after AS or a dot.
  ast::Name label();
  ast::Names names_in_parentheses();
  ast::Path table_name();
  std::string_view string_literal();
  uint32_t small_integer();

  template <typename Parse>
  auto comma_list(const Parse& parse) {
    std::vector items{parse()};
    while (accept(",") && !at_end_of_list()) items.push_back(parse());
    return arena_.copy(items);
  }

  template <typename Parse>
  auto in_parentheses(const Parse& parse) {
    expect("(");
    auto result = parse();
    expect(")");
    return result;
  }

 private:
  // Whether the comma just consumed is a trailing one, in a dialect that allows those.
  bool at_end_of_list() const;

  Source source_;
  Arena& arena_;
  const Syntax& syntax_;
  Tokens tokens_;
  size_t next_ = 0;
  size_t nesting_ = 0;
};

}  // namespace sextant::sql
