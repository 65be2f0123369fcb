#include "optimizer/sql/parse/token_cursor.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <array>

#include "optimizer/catalog/near_miss.h"

namespace sextant::sql {
namespace {

constexpr auto kReservedWords = std::to_array<std::string_view>(
    {"all",     "and",     "any",     "array",    "as",          "asc",        "between",
     "both",    "case",    "cast",    "check",    "collate",     "constraint", "create",
     "cross",   "default", "desc",    "distinct", "else",        "end",        "except",
     "false",   "fetch",   "for",     "foreign",  "from",        "full",       "group",
     "having",  "ilike",   "in",      "inner",    "intersect",   "into",       "is",
     "isnull",  "join",    "lateral", "leading",  "left",        "like",       "limit",
     "natural", "not",     "notnull", "null",     "offset",      "on",         "or",
     "order",   "outer",   "primary", "qualify",  "references",  "returning",  "right",
     "select",  "similar", "some",    "table",    "tablesample", "then",       "trailing",
     "true",    "union",   "unique",  "using",    "when",        "where",      "window",
     "with"});

constexpr auto kStatementWords =
    std::to_array<std::string_view>({"alter", "analyze", "delete", "drop", "explain", "index",
                                     "insert", "truncate", "update", "values", "view"});

bool is_reserved(std::string_view word) {
  static const absl::flat_hash_set<std::string_view> kWords(kReservedWords.begin(),
                                                            kReservedWords.end());
  return kWords.contains(word);
}

std::string keyword_hint(const Token& token) {
  constexpr size_t kShortestWord = 4;  // shorter ones are near too many keywords
  if (token.kind != TokenKind::Word || token.text.size() < kShortestWord) return {};
  if (is_reserved(token.text) || std::ranges::contains(kStatementWords, token.text)) return {};
  NearMiss near_miss(token.text);
  for (const std::string_view word : kReservedWords) {
    if (word.size() >= kShortestWord) near_miss.consider(word);
  }
  for (const std::string_view word : kStatementWords) near_miss.consider(word);
  return near_miss.hint();
}

}  // namespace

TokenCursor::Nested::Nested(TokenCursor& cursor) : cursor_(cursor) {
  if (++cursor.nesting_ + cursor.peek().depth > cursor.source_.most_nesting) {
    fail_nested_too_deeply(cursor.source_, cursor.here());
  }
}

bool TokenCursor::at_any(Words words, size_t ahead) const {
  const Token& token = peek(ahead);
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

bool TokenCursor::at_end_of_list() const {
  return syntax_.has_trailing_commas &&
         (peek().kind == TokenKind::End ||
          at_any({")", "]", "}", ";", "from", "where", "group", "having", "qualify", "window",
                  "order", "limit", "union", "intersect", "except"}));
}

bool TokenCursor::accept_any(Words words) {
  if (!at_any(words)) return false;
  ++next_;
  return true;
}

bool TokenCursor::accept_all(Words words) {
  size_t ahead = 0;
  for (const std::string_view word : words) {
    if (!peek(ahead++).is(word)) return false;
  }
  next_ += ahead;
  return true;
}

void TokenCursor::expect(std::string_view word) {
  if (accept(word)) return;
  fail_expected(absl::ascii_isalpha(word.front()) ? absl::AsciiStrToUpper(word)
                                                  : absl::StrCat("\"", word, "\""));
}

void TokenCursor::expect_end() {
  bool ended = false;
  while (accept(";")) ended = true;
  if (peek().kind == TokenKind::End) return;
  if (ended) source_.fail(here(), "a request holds one statement; send this one by itself");
  fail_expected("the end of the statement");
}

void TokenCursor::skip_parentheses() {
  const uint32_t span = peek().span;
  expect("(");
  if (span == 0) fail_expected("a matching \")\"");
  next_ += span;
}

void TokenCursor::fail_expected(std::string_view wanted) const {
  const Token& token = peek();
  for (const size_t at : {next_, std::max<size_t>(next_, 1) - 1}) {
    const auto is_word = [&](std::string_view word) { return tokens_[at].is(word); };
    if (std::ranges::any_of(syntax_.unsupported_words, is_word))
      source_.unsupported(tokens_[at].begin,
                          absl::StrCat(absl::AsciiStrToUpper(tokens_[at].text), " in this place"));
  }
  std::string found = "the end of the text";
  if (token.kind == TokenKind::String || token.kind == TokenKind::HexString) {
    found = "a string";
  } else if (token.kind != TokenKind::End) {
    found = absl::StrCat("\"", source_.text.substr(token.begin, token.end - token.begin), "\"");
  }
  // A misspelt keyword often passes for an alias, and the fault shows one token later.
  std::string hint = keyword_hint(token);
  if (hint.empty() && next_ > 0) hint = keyword_hint(tokens_[next_ - 1]);
  source_.fail(here(), absl::StrCat("syntax error: expected ", wanted, ", found ", found, hint));
}

void TokenCursor::refuse(std::string_view word, std::string_view construct) const {
  if (at(word)) source_.unsupported(here(), construct);
}

bool TokenCursor::at_name(size_t ahead) const {
  const Token& token = peek(ahead);
  return token.kind == TokenKind::QuotedName ||
         (token.kind == TokenKind::Word && !is_reserved(token.text));
}

bool TokenCursor::at_string_alias() const {
  return syntax_.has_string_aliases && peek().kind == TokenKind::String && !peek().text.empty();
}

ast::Name TokenCursor::name(std::string_view wanted) {
  if (!at_name() && !at_string_alias()) fail_expected(wanted);
  return label();
}

ast::Name TokenCursor::label() {
  const bool quoted = peek().kind == TokenKind::QuotedName || at_string_alias();
  if (!quoted && peek().kind != TokenKind::Word) fail_expected("a name");
  const Token& token = advance();
  const bool keeps_case = !quoted && !syntax_.folds_names;
  return {{token.text, quoted, !syntax_.folds_names},
          token.begin,
          keeps_case ? source_.text_of(token) : token.text};
}

ast::Names TokenCursor::names_in_parentheses() {
  return in_parentheses([&] { return comma_list([&] { return name("a column name"); }); });
}

ast::Path TokenCursor::table_name() {
  constexpr size_t kMostParts = 3;
  // ORDER and GROUP start no clause without BY, and are common names for tables.
  const bool keyword_as_name = at_any({"order", "group"}) && !peek(1).is("by");
  std::vector parts{keyword_as_name ? label() : name("a table name")};
  while (parts.size() < kMostParts && accept(".")) parts.push_back(label());
  return arena_.copy(parts);
}

std::string_view TokenCursor::string_literal() {
  if (peek().kind != TokenKind::String) fail_expected("a string");
  return advance().text;
}

uint32_t TokenCursor::small_integer() {
  int32_t value = 0;
  if (peek().kind != TokenKind::Number || !absl::SimpleAtoi(peek().text, &value)) {
    fail_expected("a whole number below 2147483648");
  }
  advance();
  return value;
}

}  // namespace sextant::sql
