// Runs every tests/plans/*.plans. With SEXTANT_ACCEPT_PLANS=1 it writes the plans that it gets into
// the files instead; read the diff before committing it.
//
//   include FILE   runs another file's cases
//   schema         DDL
//   statistics     lines of "table rows=N" and "table.column distinct= nulls= width= min= max="
//   rewrite        a query; expects its logical plan after the rules
//   plan           a query; expects its physical plan
//
// The last two take settings as NAME=VALUE, fired=RULE, not_fired=RULE, without=FEATURE of the
// engine, and `costs`.

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "optimizer/catalog/statistics.h"
#include "optimizer/explain/logical_text.h"
#include "optimizer/explain/plan_text.h"
#include "optimizer/planner/planner.h"
#include "optimizer/rewrite/rewriter.h"
#include "optimizer/sql/statements/bind.h"
#include "tests/plans/plan_file.h"
#include "tests/support/ddl/apply_ddl.h"

namespace sextant {
namespace {

using Words = std::vector<std::string>;
using NamedValue = std::pair<std::string, std::string>;

Words words_of(std::string_view line) { return absl::StrSplit(line, ' ', absl::SkipEmpty()); }
NamedValue split_at(std::string_view word, char sign) {
  return absl::StrSplit(word, absl::MaxSplits(sign, 1));
}

void set_figure(ColumnStatistics& column, DataType type, const NamedValue& figure) {
  const auto& [name, value] = figure;
  if (name == "min" || name == "max") {
    (name == "min" ? column.min : column.max) = Value::parse(type, value);
    return;
  }
  const std::map<std::string, std::optional<double>*> numbers{
      {"distinct", &column.distinct}, {"nulls", &column.nulls}, {"width", &column.width}};
  *numbers.at(name) = std::stod(value);
}

class PlanFileRunner {
 public:
  void run(const std::filesystem::path& path) {
    const bool accepts =
        std::getenv("SEXTANT_ACCEPT_PLANS") != nullptr;  // NOLINT(concurrency-mt-unsafe)
    std::vector<PlanCase> cases = read_plan_file(path);
    for (PlanCase& one : cases) {
      SCOPED_TRACE(path.string() + ":" + std::to_string(one.line));
      const std::string actual = run_case(path.parent_path(), words_of(one.header), one.input);
      if (accepts) one.expected = actual;
      EXPECT_EQ(actual, one.expected);
    }
    if (accepts) write_plan_file(path, cases);
  }

 private:
  std::string run_case(const std::filesystem::path& folder, const Words& header,
                       const std::string& input) {
    if (header[0] == "include") {
      run(folder / header.at(1));
    } else if (header[0] == "schema") {
      catalog_ = sql::apply_ddl(catalog_, input);
    } else if (header[0] == "statistics") {
      for (const std::string_view line : absl::StrSplit(input, '\n', absl::SkipEmpty()))
        inject(words_of(line));
    } else {
      try {
        return plan(header, input);
      } catch (const Error& error) {
        return "error: " + error.describe() + "\n";
      }
    }
    return "";
  }

  void inject(const Words& line) {
    const auto [table_name, column_name] = split_at(line[0], '.');
    const Identifier name{table_name};
    Table table = *catalog_.find({&name, 1}, {}).table;
    TableStatistics statistics = table.statistics ? *table.statistics : TableStatistics{};
    statistics.columns.resize(table.columns.size());
    const size_t ordinal =
        std::ranges::find(table.columns, column_name, &Column::name) - table.columns.begin();
    for (const std::string& word : std::span(line).subspan(1)) {
      if (column_name.empty()) {
        statistics.rows = std::stod(split_at(word, '=').second);
      } else {
        set_figure(statistics.columns.at(ordinal), table.columns.at(ordinal).type,
                   split_at(word, '='));
      }
    }
    table.statistics = std::make_shared<TableStatistics>(std::move(statistics));
    catalog_ = catalog_.with({.table = std::make_shared<Table>(std::move(table))});
  }

  std::string plan(const Words& header, const std::string& query_text) const {
    const std::map<std::string, bool EngineProfile::*> features{
        {"hash_join", &EngineProfile::hash_join},
        {"hash_aggregate", &EngineProfile::hash_aggregate}};
    PlanningInputs inputs{.catalog = catalog_, .settings = {.verify_plans = true}};
    TextOptions options{.costs = false};
    std::map<std::string, bool> must_fire;
    for (const std::string& word : std::span(header).subspan(1)) {
      const auto [name, value] = split_at(word, '=');
      if (name == "costs") {
        options.costs = true;
      } else if (name == "fired" || name == "not_fired") {
        must_fire[value] = name == "fired";
      } else if (name == "without") {
        inputs.profile.*features.at(value) = false;
      } else {
        inputs.settings.set(name, value);
      }
    }
    PlanContext context(std::move(inputs));
    const LogicalQuery query = sql::bind_query(context, query_text);
    const std::string text =
        header[0] == "rewrite" ? render_text(context.builder, rewrite(context, query).back().query)
                               : render_text(context, plan_query(context, query), options);
    for (const auto& [rule, fires] : must_fire) {
      EXPECT_THAT(rule_names(), testing::Contains(rule));
      EXPECT_EQ(std::ranges::contains(context.fired_rules, rule), fires) << rule;
    }
    return text;
  }

  Snapshot catalog_;
};

TEST(PlanFiles, GiveTheirPlans) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/plans")) {
    if (entry.path().extension() != ".plans") continue;
    PlanFileRunner().run(entry.path());
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace sextant
