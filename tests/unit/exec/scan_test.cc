#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "exec/cache/key_check.h"
#include "exec/cache/table_cache.h"
#include "optimizer/functions/registry.h"
#include "tests/unit/exec/harness.h"

// The cache, indexes, and all that lets a scan read less.

namespace sextant::exec {
namespace {

class ScanTest : public testing::Test {
 protected:
  Rows run(const PlanNode* root) { return run_rows(executor_, plan_.request(root), &outcome_); }
  uint64_t rows_of(const PlanNode* node) const { return outcome_.actuals[node->id].rows; }
  const Expr* column(ColumnId id) { return plan_.exprs().column(id); }
  AggregateCall count() { return {plan_.new_column(), &builtin::kCount}; }

  MemoryFiles files_;
  Executor executor_{{.threads = 3}, files_};
  PlanMaker plan_{16};
  QueryOutcome outcome_;
};

TEST_F(ScanTest, ATableLargerThanTheCacheStillScans) {
  const Rows rows = counting_rows(100'000);
  const PlanNode* scan = plan_.scan(plan_.mention(files_.make_table(rows, 1, 1000)));
  Executor small({.threads = 2, .memory_limit = 100'000}, files_);
  EXPECT_EQ(run_rows(small, plan_.request(scan)), rows);
  EXPECT_LE(small.load().cache_bytes, 100'000U);
}

TEST_F(ScanTest, AFileIsDecodedOnceAndForgottenWhenItIsGone) {
  auto table = files_.make_table(counting_rows(5000), 1, 1000);
  {
    PlanMaker plan;
    const QueryRequest request = plan.request(plan.scan(plan.mention(std::move(table))));
    EXPECT_EQ(run_rows(executor_, request), run_rows(executor_, request));
  }
  EXPECT_EQ(files_.reads(), 5U);
  EXPECT_GE(executor_.load().cache_bytes, 40'000U);
  executor_.cache().evict(0);
  EXPECT_EQ(executor_.load().cache_bytes, 0U);
}

TEST_F(ScanTest, OtherColumnsAreNotReadOfFilesThatBoundsRuleOut) {
  Rows rows = counting_rows(1000);
  for (Row& row : rows) row.emplace_back(7);
  const TableRef table = plan_.mention(files_.make_table(rows, 2, 100));
  const ExprList late = plan_.list(
      {plan_.exprs().compare(Comparison::Less, plan_.number(997), column(table.column(0)))});
  EXPECT_EQ(run(plan_.node(TableScan{table, late}, {}, table.all_columns())),
            (Rows{{998, 7}, {999, 7}}));
  EXPECT_EQ(files_.reads(), 11U);
}

TEST_F(ScanTest, AnIndexFindsEqualityThenARange) {
  const Rows rows = random_rows(300, {{4}, {9}}, 1);
  const TableRef table = plan_.mention(files_.make_table(rows, 2, 70));
  const Index index{"", {0, 1}};
  const std::vector<IndexBound> bounds{{}, {plan_.number(3), true}, {plan_.number(6), false}};
  const auto allows = [](const IndexBound& bound, Cell cell, int sign) {
    if (bound.value == nullptr) return true;
    const int64_t limit = bound.value->value->as_integer();
    return cell && (*cell == limit ? bound.inclusive : (*cell - limit) * sign > 0);
  };
  for (const auto& [lower, upper] : std::views::cartesian_product(bounds, bounds)) {
    Rows expected = rows;
    std::erase_if(expected, [&](const Row& row) {
      return row[0] != 2 || !allows(lower, row[1], 1) || !allows(upper, row[1], -1);
    });
    const IndexScan scan{table, &index, plan_.list({plan_.number(2)}), lower, upper};
    EXPECT_EQ(run(plan_.node(scan, {}, table.all_columns())), expected);
  }
  const IndexScan null_key{table, &index, plan_.list({plan_.exprs().null(kInt64)})};
  EXPECT_EQ(run(plan_.node(null_key, {}, table.all_columns())), Rows());
}

TEST_F(ScanTest, KeysAreCheckedAgainstStoredRows) {
  const auto table = files_.make_table({{1}, {5}, {{}}, {900}, {7}}, 1, 2);
  const std::array<int64_t, 5> values{0, 0, 6, 7, 6};
  const std::array<uint8_t, 5> valid{0, 0, 1, 1, 1};
  const auto first = [&](size_t size) {
    return Batch{{Vector::flat(kInt64, values.data(), valid.data(), size)}, size};
  };
  const std::array<Ordinal, 1> key{0};
  EXPECT_EQ(find_stored_key(executor_.cache(), *table, key, first(5)), 3U);
  EXPECT_EQ(find_stored_key(executor_.cache(), *table, key, first(3)), std::nullopt);
}

TEST_F(ScanTest, AStreamAggregateSeesEachGroupWholeAcrossMorselsAndFiles) {
  Rows rows;
  Rows expected;
  for (const int64_t size : {3, 1, 700, 1, 1, 16, 32, 250, 5}) {
    const Cell key = size == 700 ? Cell() : Cell((expected.size() * 5) % 9);
    rows.insert(rows.end(), size, {key});
    expected.push_back({key, size});
  }
  const auto stored = files_.make_table(rows, 1, 100);
  stored->row_order = {{0, Direction::Clustered}};
  const TableRef table = plan_.mention(stored);
  const AggregateCall call = count();
  const PhysicalAggregate op{.method = AggregateMethod::Stream,
                             .aggregate{table.all_columns(), plan_.list({call})}};
  EXPECT_EQ(run(plan_.node(op, {plan_.scan(table)}, {table.column(0), call.column})), expected);
}

// The probe scan is a fragment below the join, whose instances each hold some of the build keys.
TEST_F(ScanTest, ARuntimeFilterIsMergedOverInstancesAndReadyInTime) {
  for (const int64_t step : {int64_t{1}, int64_t{1} << 40U}) {
    PlanMaker plan(64);
    Rows rows = counting_rows(5000);
    for (Row& row : rows) row[0] = row[0].value_or(0) * step;
    const Rows few{rows[0], rows[77], rows[78], rows[3000], rows[4999]};
    const auto distributed = files_.make_table(few, 1, 2);
    distributed->distribution = {DistributionKind::Hash, {0}};
    const TableRef build = plan.mention(distributed);
    const TableRef probe = plan.mention(files_.make_table(rows, 1, 700));
    const JoinKey key{plan.exprs().column(probe.column(0)), plan.exprs().column(build.column(0))};
    const PlanNode* scan =
        plan.node(TableScan{probe, {}, plan.list({RuntimeFilterProbe{0, probe.column(0)}})}, {},
                  probe.all_columns());
    const PlanNode* moved = plan.motion({MotionKind::Redistribute, plan.list({key.left})}, scan, 3);
    const PhysicalJoin join{.keys = plan.list({key}),
                            .runtime_filters = plan.list({RuntimeFilterBuild{}})};
    const PlanNode* joined = plan.node(join, {moved, plan.scan(build)}, probe.all_columns());
    EXPECT_EQ(sorted(run_rows(executor_, plan.request(plan.motion({}, joined, 3)), &outcome_)),
              few);
    EXPECT_LT(rows_of(scan), 50U);
  }
}

TEST_F(ScanTest, ATopKBoundCountsGroupsAndKeepsTiesAndNulls) {
  const Rows rows = random_rows(20'000, {{400}, {2, 1, false}}, 2);
  const auto stored = files_.make_table(rows, 2, 6000);
  std::map<Row, int64_t> counts;
  for (const Row& row : rows) ++counts[row];
  for (const auto [direction, nulls_first] : std::views::cartesian_product(
           std::array{Direction::Ascending, Direction::Descending}, std::array{false, true})) {
    Rows expected;
    for (const auto& [row, count] : counts) expected.push_back({row[0], row[1], count});
    std::ranges::stable_sort(expected, {}, [&](const Row& row) {
      if (!row[0]) return nulls_first ? int64_t{-1000} : int64_t{1000};
      return direction == Direction::Ascending ? *row[0] : -*row[0];
    });
    expected = Rows(expected.begin() + 2, expected.begin() + 7);

    const TableRef table = plan_.mention(stored);
    const SortKey key{table.column(0), direction, nulls_first};
    const AggregateCall call = count();
    const ColumnSet columns = table.all_columns() | ColumnSet{call.column};
    const PlanNode* scan =
        plan_.node(TableScan{.source = table, .bound = {{0, key}}}, {}, table.all_columns());
    const PlanNode* groups =
        plan_.node(PhysicalAggregate{.aggregate{table.all_columns(), plan_.list({call})},
                                     .bound = {{0, key, 7}}},
                   {scan}, columns);
    const Limit limit{plan_.number(5), plan_.number(2),
                      plan_.list({key, SortKey{table.column(1)}})};
    EXPECT_EQ(run(plan_.node(TopK{limit}, {groups}, columns)), expected);
    EXPECT_LT(rows_of(scan), rows.size() / 5);
  }
}

TEST_F(ScanTest, SegmentsShareATableAndAMergingGatherKeepsItsOrder) {
  const Rows rows = counting_rows(500);
  for (const DistributionKind kind : {DistributionKind::Random, DistributionKind::Hash}) {
    const auto stored = files_.make_table(rows, 1, 64);
    stored->distribution = {kind, {0}};
    PlanMaker plan(3);
    const TableRef table = plan.mention(stored);
    const Motion gather{.merge = plan.list({SortKey{table.column(0)}})};
    EXPECT_EQ(run_rows(executor_, plan.request(plan.motion(gather, plan.scan(table), 8))), rows);
  }
}

}  // namespace
}  // namespace sextant::exec
