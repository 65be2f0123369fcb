#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gmock/gmock.h>

#include <random>
#include <sstream>

#include "optimizer/sql/parse/scanner.h"
#include "tests/support/ddl/apply_ddl.h"
#include "tests/unit/sql/fixture.h"

namespace sextant::sql {
namespace {

using testing::StartsWith;

std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

TEST(SqlLimits, NestingCountsAsWritten) {
  const auto shapes = std::to_array<std::array<std::string_view, 4>>({
      {"select ", "(", "1", ")"},
      {"select ", "not ", "true", ""},
      {"select ", "case when true then ", "1", " end"},
      {"select * from ", "(select * from ", "emp", ") t"},
  });
  for (const auto& [head, open, core, close] : shapes) {
    const auto nested = [&](size_t depth) {
      return outcome(absl::StrCat(head, repeated(open, depth), core, repeated(close, depth)));
    };
    EXPECT_THAT(nested(Limits().nesting), testing::Not(testing::HasSubstr(":"))) << open;
    EXPECT_THAT(nested(Limits().nesting + 1), StartsWith("EXHAUSTED")) << open;
  }
}

TEST(SqlLimits, ListsAreFlat) {
  constexpr size_t kLong = 5'000;
  EXPECT_EQ(outcome("select id from emp where id = 0" + repeated(" or id = 1 and dept = 2", kLong)),
            "id integer");
  EXPECT_EQ(outcome("select id from emp where id in (0" + repeated(", 1", kLong) + ")"),
            "id integer");
  EXPECT_EQ(outcome("select 1 a" + repeated(" union all select 2", kLong)), "a integer");
}

TEST(SqlLimits, GrowthIsRefused) {
  constexpr size_t kDoublings = 40;
  const std::string nullifs = repeated("nullif(", kDoublings) + "2" + repeated(", 1)", kDoublings);
  EXPECT_EQ(outcome("select " + nullifs + " from emp"), "nullif integer");
  // A limit is computed without a row, so its operands cannot become columns.
  EXPECT_THAT(outcome("select id from emp limit " + nullifs), StartsWith("EXHAUSTED"));
  EXPECT_THAT(outcome(repeated("select *, * from (", kDoublings) + "select 1" +
                      repeated(") t", kDoublings)),
              StartsWith("EXHAUSTED"));
  EXPECT_THAT(outcome("select 1 from emp group by cube (id" + repeated(", id", kDoublings) + ")"),
              StartsWith("EXHAUSTED"));

  Snapshot catalog = apply_ddl({}, "create view v0 as select 1 a");
  const std::string padding = repeated(" ", 10'000);
  for (size_t i = 1; i <= kDoublings; ++i) {
    const View view{
        .name = {"sextant", "public", absl::StrCat("v", i)},
        .sql = absl::StrCat("select x.a from v", i - 1, " x,", padding, "v", i - 1, " y")};
    catalog = catalog.with({.view = std::make_shared<View>(view)});
  }
  EXPECT_THAT(outcome("select * from v40", catalog), StartsWith("EXHAUSTED 1:15: in view"));
}

// Whatever is made of the cases' tokens either binds to a plan that verifies, or is refused with a
// position.
TEST(SqlLimits, ShuffledStatementsFailCleanly) {
  std::vector<std::vector<std::string>> statements;
  for (const char* name : {"names", "types", "grouping", "statements"}) {
    std::istringstream lines(read_text(absl::StrCat("tests/unit/sql/cases/", name, ".txt")));
    for (std::string line; std::getline(lines, line);) {
      if (line.empty() || line.starts_with("=>") || line.starts_with('#')) continue;
      std::vector<std::string>& tokens = statements.emplace_back();
      Scanner scanner(line);
      for (Lexeme token = scanner.next(); token.kind != TokenKind::End; token = scanner.next()) {
        tokens.push_back(line.substr(token.begin, token.end - token.begin));
      }
    }
  }
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure has to repeat
  for (int round = 0; round < 5'000; ++round) {
    const std::vector<std::string>& host = statements[random() % statements.size()];
    const std::vector<std::string>& donor = statements[random() % statements.size()];
    const size_t cut = random() % host.size();
    const auto graft = std::span(donor).subspan(random() % donor.size());
    const std::string text =
        absl::StrCat(absl::StrJoin(std::span(host).first(cut), " "), " ",
                     absl::StrJoin(graft.first(std::min<size_t>(graft.size(), random() % 6)), " "),
                     " ", absl::StrJoin(std::span(host).subspan(cut + (random() % 2)), " "));
    const std::string result = outcome(text);
    const std::string_view head = std::string_view(result).substr(0, result.find(": "));
    EXPECT_TRUE(head == result || (head.contains(':') && !head.starts_with("OTHER")))
        << text << "\n"
        << result;
  }
}

}  // namespace
}  // namespace sextant::sql
