#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <set>

#include "exec/cache/table_cache.h"
#include "exec/storage/tables/appender.h"
#include "exec/storage/tables/rewriter.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Cell = std::optional<int64_t>;
using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

Rows make_rows(int64_t count, const std::function<Row(int64_t)>& make) {
  Rows rows;
  for (int64_t i = 0; i < count; ++i) rows.push_back(make(i));
  return rows;
}

struct OwnedBatch {
  explicit OwnedBatch(const Rows& rows) : batch{.size = rows.size()} {
    for (size_t i = 0; i < rows.front().size(); ++i) {
      VectorBuffer& column = columns.emplace_back(kInt64);
      for (const Row& row : rows) {
        const Cell cell = row[i];
        column.append(cell ? Value::integer(kInt64, *cell) : Value::null(kInt64));
      }
      batch.columns.push_back(column.vector());
    }
  }

  std::vector<VectorBuffer> columns;
  Batch batch;
};

bool has_order(const Rows& rows, const std::vector<OrderedColumn>& order) {
  if (!order.empty() && order.front().direction == Direction::Clustered) {
    std::set<Cell> seen;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Cell cell = rows[i][order.front().column];
      const bool starts_run = i == 0 || cell != rows[i - 1][order.front().column];
      if (starts_run && !seen.insert(cell).second) return false;
    }
    return order.size() == 1;
  }
  return std::ranges::is_sorted(rows, [&](const Row& a, const Row& b) {
    for (const auto [column, direction, nulls_first] : order) {
      if (a[column] == b[column]) continue;
      if (!a[column] || !b[column]) return !a[column] == nulls_first;
      return (a[column] < b[column]) == (direction == Direction::Ascending);
    }
    return false;
  });
}

bool has_duplicate(const Rows& rows, Ordinal column) {
  std::set<Cell> seen;
  return std::ranges::any_of(
      rows, [&](const Row& row) { return row[column] && !seen.insert(row[column]).second; });
}

class TableWriteTest : public ::testing::Test {
 protected:
  ~TableWriteTest() override { std::filesystem::remove_all(folder_); }

  void change(const std::function<Table(TableWrite&)>& make) {
    TableWrite write(files_, cache_, [] {});
    Table after = make(write);
    write.commit(table_.files, after.files, [] {});
    table_ = std::move(after);
  }

  void append(const Rows& rows) {
    change([&](TableWrite& write) {
      Appender appender(write, table_, {});
      appender.add(OwnedBatch(rows).batch);
      return appender.finish(table_);
    });
  }

  // Each row is a position, and for an update the new values.
  void rewrite(const Rows& rows) {
    change([&](TableWrite& write) {
      const OwnedBatch given(rows);
      if (given.columns.size() == 1) {
        Deleter deleter(write, table_);
        deleter.add(given.batch.columns[0]);
        return deleter.finish();
      }
      Updater updater(write, table_);
      updater.add(given.batch);
      return updater.finish();
    });
  }

  Rows stored() const {
    Rows rows;
    for (const FilePtr& file : table_.files) {
      const FileRows decoded(files_, *file, table_);
      for (size_t i = 0; i < file->rows; ++i) {
        Row& row = rows.emplace_back();
        for (const Vector& column : decoded.rows().columns) {
          row.push_back(column.is_null(i) ? Cell() : column.at<int64_t>(i));
        }
      }
    }
    return rows;
  }

  std::filesystem::path folder_ = ::testing::TempDir() + "tables" + std::to_string(getpid());
  DataFiles files_{folder_, Snapshot()};
  exec::MemoryBudget budget_{"test's", size_t{1} << 30U};
  exec::TableCache cache_{files_, budget_};
  Table table_{
      .kind = TableKind::Owned,
      .columns = {{.name = "a", .type = kInt64, .id = 1}, {.name = "b", .type = kInt64, .id = 2}}};
};

TEST_F(TableWriteTest, KeepsAsMuchOfASortedOrderAsHolds) {
  append(make_rows(4000, [](int64_t i) { return Row{-(i % 4), i / 4}; }));
  const OrderedColumn by_b{1, Direction::Ascending, false};
  const OrderedColumn by_a{0, Direction::Descending, true};
  EXPECT_THAT(table_.row_order, ElementsAre(by_b, by_a));
  append({{-4, 999}, {0, 1000}});
  EXPECT_THAT(table_.row_order, ElementsAre(by_b, by_a));
  append({{1, 1000}});
  EXPECT_THAT(table_.row_order, ElementsAre(by_b));
  append({{0, 999}});
  EXPECT_THAT(table_.row_order, IsEmpty());
}

TEST_F(TableWriteTest, KeepsClusteringUntilAValueComesBack) {
  append(make_rows(4000, [](int64_t i) { return Row{i % 7, (i / 4) * 37 % 1000}; }));
  const OrderedColumn clustered{1, Direction::Clustered, false};
  EXPECT_THAT(table_.row_order, ElementsAre(clustered));
  append({{0, 999 * 37 % 1000}, {0, -1}});
  EXPECT_THAT(table_.row_order, ElementsAre(clustered));
  append({{0, 500}});
  EXPECT_THAT(table_.row_order, IsEmpty());
}

TEST_F(TableWriteTest, RemovesAReplacedFileOnceNobodyHoldsIt) {
  append({{1, 1}});
  Table snapshot = table_;
  append({{2, 2}});
  const DataFile replaced = *snapshot.files.front();
  EXPECT_EQ(files_.read(replaced, table_.columns[0]).vector().at<int64_t>(0), 1);
  snapshot = {};
  files_.sweep();
  EXPECT_THROW(files_.read(replaced, table_.columns[0]), Error);
}

// Rows mostly go on in some order of `a`, with `b` a key, and now and then they do not.
TEST_F(TableWriteTest, RandomWritesKeepRowsKeysAndOrderTrue) {
  table_.keys = {{.columns = {1}}};
  int refusals = 0;
  std::set<Direction> directions;
  for (uint32_t seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](size_t limit) { return static_cast<int64_t>(random() % limit); };
    const auto odd_cell = [&] { return below(3) == 0 ? Cell() : below(50); };
    table_.files.clear();
    Rows model;
    int64_t next = 0;
    const auto next_row = [&](int64_t) {
      const int64_t run = ++next / 3;
      const std::array<int64_t, 3> by_seed = {run, -run, run * 7919 % 100'003};
      return Row{by_seed[seed % 3], next * 7907 % 100'003};
    };
    for (int step = 0; step < 12; ++step) {
      Rows expected = model;
      const int64_t kind = model.empty() ? 0 : below(6);
      try {
        if (kind < 4) {
          Rows rows = make_rows(1 + below(below(2) == 0 ? 5 : 4000 / (step + 1)), next_row);
          if (kind == 3) rows[below(2) * (rows.size() - 1)][below(2)] = odd_cell();
          if (kind == 2 && below(2) == 0) rows.back()[1] = model[below(model.size())][1];
          expected.insert(expected.end(), rows.begin(), rows.end());
          append(rows);
        } else if (const int64_t at = below(model.size()); kind == 4) {
          expected.erase(expected.begin() + at);
          rewrite({{at}});
        } else {
          const int64_t column = below(2);
          expected[at][column] = model[below(model.size())][column];
          rewrite({{at, expected[at][0], expected[at][1]}});
        }
        ASSERT_FALSE(has_duplicate(expected, 1)) << seed;
        model = expected;
      } catch (const Error& error) {
        ASSERT_TRUE(has_duplicate(expected, 1)) << seed << ": " << error.what();
        ++refusals;
      }
      ASSERT_EQ(stored(), model) << seed;
      ASSERT_TRUE(has_order(model, table_.row_order)) << seed;
      if (table_.files.size() > 1 && !table_.row_order.empty()) {
        directions.insert(table_.row_order.front().direction);
      }
    }
  }
  EXPECT_GT(refusals, 0);
  EXPECT_EQ(directions.size(), 3U);
}

}  // namespace
}  // namespace sextant
