#include <gmock/gmock.h>

#include "optimizer/sql/parse/script.h"
#include "tests/support/ddl/apply_ddl.h"
#include "tests/unit/sql/fixture.h"

namespace sextant::sql {
namespace {

using testing::ElementsAre;

class Statements : public testing::Test {
 protected:
  template <typename Bound>
  Bound bound(std::string_view text) {
    return std::get<Bound>(bind_statement(context, ParsedStatement(text)));
  }

  // The sole conjunct of a query's topmost filter.
  const Expr* conjunct(std::string_view text, std::span<const Value> parameters = {}) {
    return std::get<Filter>(bind_query(context, text, parameters).root->op).conjuncts.front();
  }

  PlanContext context{{.catalog = test_catalog()}};
};

TEST(Script, SplitsOutsideQuotesAndComments) {
  const auto parts =
      split_script("select ';' -- ;\n;; /* ; */\n  select $a$;$a$, \";\"; select 'open;");
  ASSERT_EQ(parts.size(), 3);
  EXPECT_EQ(parts[0].text, "select ';'");
  EXPECT_EQ(parts[1].text, "select $a$;$a$, \";\"");
  EXPECT_EQ(parts[1].start.line, 3);
  EXPECT_EQ(parts[1].start.column, 3);
  EXPECT_TRUE(parts[1].terminated);
  EXPECT_FALSE(parts[2].terminated);
}

TEST(Script, ErrorsCountFromTheStartOfTheScript) {
  try {
    apply_ddl({}, "create table a (x int);\n  create table b (y int) distributed by (z)");
    FAIL();
  } catch (const Error& error) {
    EXPECT_THAT(describe_error(error), testing::StartsWith("NOT_FOUND 2:42:"));
  }
}

TEST_F(Statements, TableWithEveryClause) {
  const Table table =
      bound<CreateTable>(
          "create foreign table t (a int, b text unique not enforced, up int references t, "
          "e int references emp, primary key (a), key by_b (b)) "
          "distributed by (b, a) segments 4 order by (a desc) location '/data'")
          .table;
  EXPECT_EQ(table.kind, TableKind::Foreign);
  EXPECT_TRUE(table.columns[0].not_null);
  ASSERT_EQ(table.keys.size(), 2);
  EXPECT_FALSE(table.keys[0].enforced);
  EXPECT_TRUE(table.keys[1].primary);
  ASSERT_EQ(table.foreign_keys.size(), 2);
  EXPECT_THAT(table.foreign_keys[0].referenced_columns, ElementsAre("a"));
  EXPECT_TRUE(table.foreign_keys[0].enforced);
  EXPECT_FALSE(table.foreign_keys[1].enforced) << "nothing checks references to an owned table";
  EXPECT_EQ(table.indexes.size(), 2);
  EXPECT_THAT(table.distribution.columns, ElementsAre(1, 0));
  EXPECT_EQ(table.distribution.segments, 4);
  EXPECT_THAT(table.row_order, ElementsAre(OrderedColumn{0, Direction::Descending, true}));
  EXPECT_EQ(table.location, "/data");
}

TEST_F(Statements, MySqlTable) {
  const Table table =
      bound<CreateTable>(
          "CREATE TABLE `order` (`id` bigint(20) NOT NULL AUTO_INCREMENT, "
          "`at` datetime NOT NULL COMMENT 'made', n int(11) unsigned, PRIMARY KEY (`id`)) "
          "ENGINE = InnoDB AUTO_INCREMENT = 11 DEFAULT CHARSET = utf8mb4 "
          "PARTITION BY KEY(`id`) PARTITIONS 8")
          .table;
  EXPECT_TRUE(table.columns[0].identity);
  EXPECT_EQ(table.columns[0].next_identity, 11);
  EXPECT_EQ(table.columns[1].type, kTimestamp);
  EXPECT_EQ(table.columns[2].type, kInt64);
  EXPECT_EQ(table.distribution.kind, DistributionKind::Hash);
  const Snapshot catalog = Snapshot().with({.table = std::make_shared<Table>(table)});
  EXPECT_EQ(outcome("select id from order order by at", catalog), "id bigint");
}

TEST_F(Statements, AUniqueIndexIsAKeyAndGoesWithIt) {
  PlanContext indexed(
      {.catalog = apply_ddl(context.catalog, "create unique index one_title on dept (title, id)")});
  const auto dropped =
      std::get<AlterTable>(bind_statement(indexed, ParsedStatement("drop index one_title")));
  EXPECT_EQ(dropped.before->keys.size(), 1);
  EXPECT_TRUE(dropped.after.keys.empty());
}

TEST_F(Statements, ConditionalFormsAreSkipped) {
  for (const char* text :
       {"create table if not exists emp (a int)", "drop table if exists none",
        "drop index if exists none", "alter table if exists none add unique (a)"}) {
    EXPECT_FALSE(bound<Skipped>(text).notice.empty()) << text;
  }
}

TEST_F(Statements, SetJoinsItsValues) {
  EXPECT_EQ(bound<Set>("SET search_path TO a.b, 'C'").value, "a.b,C");
  EXPECT_EQ(bound<Set>("reset segments").value, std::nullopt);
  EXPECT_EQ(bound<Explain>("explain cost_trace select 1").mode, ExplainMode::CostTrace);
  EXPECT_THAT(bound<Insert>("insert into dept (title) values ('a')").generated, ElementsAre(0));
}

TEST_F(Statements, AViewKeepsItsSearchPath) {
  PlanContext in_sales(context, {.search_path = {"sales"}});
  const ParsedStatement statement("create view public.v as select quota from emp");
  const View view = std::get<CreateView>(bind_statement(in_sales, statement)).view;
  EXPECT_EQ(outcome("select * from v", test_catalog().with({.view = std::make_shared<View>(view)})),
            "quota integer");
}

TEST_F(Statements, AnExactLiteralTakesTheColumnsType) {
  for (const char* test :
       {"id = 5.0", "salary < 7", "salary in (1, 2.5, '3')", "hired = timestamp '2020-01-01'"}) {
    EXPECT_TRUE(conjunct(absl::StrCat("select id from emp where ", test))->args[0]->is_column())
        << test;
  }
  for (const char* test : {"id = 5.5", "id < 3000000000", "salary = 1.005", "salary = '1.005'",
                           "hired = timestamp '2020-01-01 01:00'"}) {
    EXPECT_EQ(conjunct(absl::StrCat("select id from emp where ", test))->args[0]->kind,
              ExprKind::Cast)
        << test;
  }
  EXPECT_TRUE(conjunct("select id from dept where budget = 0.5")->args[0]->is_column());
  EXPECT_FALSE(conjunct("select id from dept where budget = 0.1")->args[0]->is_column());
}

TEST_F(Statements, ATextParameterIsReadAsItsContextWants) {
  const Expr* test =
      conjunct("select id from emp where hired = $1", std::array{Value::string("1970-01-03")});
  EXPECT_EQ(*test->args[1]->value, Value::integer(kDate, 2));
}

TEST_F(Statements, AVolatileOperandIsComputedOnce) {
  EXPECT_TRUE(
      conjunct("select id from emp where random() between 0.1 and 0.2")->args[0]->is_column());
}

TEST_F(Statements, PlainConjunctsGoBelowSubqueries) {
  const LogicalNode* join =
      bind_query(context, "select id from emp where id in (select id from dept) and dept = 1")
          .root->input();
  ASSERT_NE(join->as<Join>(), nullptr);
  EXPECT_NE(join->left()->as<Filter>(), nullptr);
}

TEST_F(Statements, AnInnerOrderCarriesThroughFiltersOnly) {
  EXPECT_EQ(bind_query(context, "select who from rich where salary > 5").order.size(), 1);
  EXPECT_EQ(bind_query(context, "with c as (select id from emp order by name) select * from c")
                .order.size(),
            1);
  EXPECT_TRUE(bind_query(context, "select who from rich, dept").order.empty());
  EXPECT_TRUE(bind_query(context, "select distinct who from rich").order.empty());
}

}  // namespace
}  // namespace sextant::sql
