// Mutates valid statements, and demands of the parser, the binder and the planner a result or a
// clean refusal. It is meant for the sanitizer presets; SEXTANT_FUZZ_ROUNDS makes it run longer.

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "optimizer/explain/plan_text.h"
#include "optimizer/planner/planner.h"
#include "optimizer/sql/parse/scanner.h"
#include "optimizer/sql/statements/bind.h"
#include "tests/support/ddl/apply_ddl.h"
#include "tests/unit/sql/fixture.h"

namespace sextant::sql {
namespace {

using Words = std::vector<std::string>;

class Mutator {
 public:
  void learn(std::string_view statement) {
    Words words;
    Scanner scanner(statement);
    for (Lexeme next = scanner.next(); next.kind != TokenKind::End; next = scanner.next()) {
      words.emplace_back(statement.substr(next.begin, next.end - next.begin));
    }
    if (!words.empty()) statements_.push_back(std::move(words));
  }

  std::string next() {
    Words words = any(statements_);
    for (size_t edits = 1 + below(2); edits > 0 && !words.empty(); --edits) edit(words);
    std::string text = absl::StrJoin(words, " ");
    if (!text.empty() && below(20) == 0) text[below(text.size())] = static_cast<char>(below(256));
    return text;
  }

 private:
  size_t below(size_t count) { return random_() % count; }
  template <typename T>
  const T& any(const std::vector<T>& items) {
    return items[below(items.size())];
  }

  void edit(Words& words) {
    static const Words kEdgeValues{
        "NULL",  "0",  "-1", "''",      "2147483647", "9223372036854775807",
        "1e308", "$1", "*",  "random()"};
    const auto place = words.begin() + static_cast<std::ptrdiff_t>(below(words.size()));
    const Words& donor = any(statements_);
    const size_t first = below(donor.size());
    const auto piece =
        std::span(donor).subspan(first, 1 + below(std::min<size_t>(donor.size() - first, 8)));
    switch (below(6)) {
      case 0: words.erase(place); break;
      case 1: words.insert(place, piece.begin(), piece.end()); break;
      case 2: *place = any(kEdgeValues); break;
      case 3: *place = "(" + absl::StrJoin(donor, " ") + ")"; break;
      case 4: *place = any(donor); break;
      default: *place = std::string(any(words));
    }
  }

  std::mt19937_64 random_{1};
  std::vector<Words> statements_;
};

// Returns whether the statement was accepted.
bool try_statement(const Snapshot& catalog, const std::string& text) {
  try {
    PlanContext context({.catalog = catalog, .settings = {.segments = 3, .verify_plans = true}});
    const Statement statement = bind_statement(context, ParsedStatement(text));
    if (const auto* query = std::get_if<LogicalQuery>(&statement))
      render_text(context, plan_query(context, *query));
    return true;
  } catch (const Error& error) {
    EXPECT_NE(error.code(), ErrorCode::Internal) << text << "\n" << error.what();
  } catch (const std::exception& error) {
    ADD_FAILURE() << text << "\n" << error.what();
  }
  return false;
}

TEST(Fuzz, MutatedStatementsAreAcceptedOrRefused) {
  size_t rounds = 20'000;
  if (const char* wanted = std::getenv("SEXTANT_FUZZ_ROUNDS")) {
    ASSERT_TRUE(absl::SimpleAtoi(wanted, &rounds));
  }
  const Snapshot catalog = apply_ddl(test_catalog(), R"(
      CREATE TABLE a (id int PRIMARY KEY, g int, v numeric(6,2), s text, d date);
      CREATE TABLE b (id bigint, g int, w int) DISTRIBUTED BY (g))");
  Mutator mutator;
  for (const char* path :
       {"tests/sql/language.sql", "tests/unit/sql/cases/statements.txt",
        "tests/unit/sql/cases/grouping.txt", "tests/unit/sql/cases/syntax.txt"}) {
    const std::string text = read_text(path);
    for (const std::string_view line : absl::StrSplit(text, '\n')) {
      if (!line.starts_with("=>")) mutator.learn(line.substr(0, line.find(" <=> ")));
    }
  }
  size_t accepted = 0;
  for (size_t round = 0; round < rounds && !HasFailure(); ++round) {
    accepted += try_statement(catalog, mutator.next()) ? 1 : 0;
  }
  EXPECT_GT(accepted, rounds / 50);
}

}  // namespace
}  // namespace sextant::sql
