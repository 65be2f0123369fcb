#include "statsstore/ledger/ledger.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "optimizer/types/error.h"

namespace sextant {
namespace {

// The parameter is the prefix of the records that go missing.
class LostRecordsTest : public testing::TestWithParam<std::string> {
 protected:
  LostRecordsTest() {
    std::string pattern = testing::TempDir() + "ledger-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  ~LostRecordsTest() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path folder_;
};

TEST_P(LostRecordsTest, AreFoundByTheCheckThatARepairMakes) {
  Store store(folder_);
  std::shared_ptr<const Table> table;
  store.write([&](Transaction& change) {
    table = change.create_table({.name = {"sextant", "public", "t"}, .columns = {{"day", kDate}}});
  });
  int64_t now = 0;
  for (const char* partition : {"a", "a", "b"}) {
    const Value day = Value::integer(kDate, ++now);
    const Push push{
        .mode = PushMode::Append,
        .partition = partition,
        .statistics = {.rows = 5, .observed_at = now, .columns = {{.min = day, .max = day}}}};
    store.write([&](Transaction& change) { apply_push(store, change, *table, push, now); });
  }
  EXPECT_NO_THROW(check_statistics(store, *table));

  store.write([&](Transaction& change) { change.delete_records(table->id, GetParam()); });
  EXPECT_THAT([&] { check_statistics(store, *table); },
              testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::DataLoss)));
}

INSTANTIATE_TEST_SUITE_P(Ledger, LostRecordsTest,
                         testing::Values("branch/", "pushes/", "summary/", "sum/", "sighting/"));

}  // namespace
}  // namespace sextant
