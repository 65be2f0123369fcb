#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <gmock/gmock.h>

#include <absl/strings/str_cat.h>
#include <filesystem>

#include "tests/support/ddl/apply_ddl.h"
#include "tests/unit/sql/fixture.h"

namespace sextant::sql {
namespace {

// A case is a statement and then a line "=> outcome". "..." at the end stands for any rest.
TEST(SqlCases, HaveTheirOutcomes) {
  size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator("tests/unit/sql/cases")) {
    if (file.path().extension() != ".txt") continue;
    const std::string text = read_text(file.path());
    std::string statement;
    for (std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
      if (line.starts_with('#')) continue;
      if (!absl::ConsumePrefix(&line, "=> ")) {
        absl::StrAppend(&statement, line, "\n");
        continue;
      }
      std::string actual = outcome(statement);
      if (absl::ConsumeSuffix(&line, "...") && actual.starts_with(line)) actual = line;
      EXPECT_EQ(actual, line) << file.path().filename().string() << ": " << statement;
      statement.clear();
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

TEST(SqlCases, JoinOrderBenchmarkBinds) {
  const std::string folder = "../shared/corpus/job";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const Snapshot catalog =
      apply_ddl({}, read_text(folder + "/schema.sql") + read_text(folder + "/fkindexes.sql"));
  size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder + "/queries")) {
    EXPECT_THAT(outcome(read_text(file.path()), catalog), testing::Not(testing::HasSubstr(":")))
        << file.path();
    ++count;
  }
  EXPECT_EQ(count, 113);
}

}  // namespace
}  // namespace sextant::sql
