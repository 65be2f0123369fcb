#include "statsstore/store/store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "optimizer/types/error.h"
#include "statsstore/store/database.h"
#include "statsstore/store/format.h"

namespace sextant {
namespace {

auto fails_with(ErrorCode code) {
  return testing::Throws<Error>(testing::Property(&Error::code, code));
}

class StoreTest : public testing::Test {
 protected:
  StoreTest() {
    std::string pattern = testing::TempDir() + "store-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    reopen();
  }
  ~StoreTest() override {
    store_.reset();
    std::filesystem::remove_all(folder_);
  }

  void reopen() {
    store_.reset();
    store_.emplace(folder_);
  }

  static Table declared(std::string name) {
    return {.name = {"sextant", "public", std::move(name)}, .columns = {{"a", kInt32}}};
  }

  std::shared_ptr<const Table> create(std::string name) {
    std::shared_ptr<const Table> table;
    store_->write([&](Transaction& change) { table = change.create_table(declared(name)); });
    return table;
  }

  std::filesystem::path folder_;
  std::optional<Store> store_;
};

TEST_F(StoreTest, KeepsWhatOnlyTheServerKnowsOfATable) {
  const auto table = create("t");
  store_->write([&](Transaction& change) {
    change.update_table(*table, [](Table& next) {
      next.kind = TableKind::Owned;
      next.columns[0].next_identity = 42;
      next.row_order = {{0, Direction::Clustered}};
      next.files = {std::make_shared<const DataFile>(7, 100, 2000, 99)};
    });
  });
  reopen();
  const auto stored = store_->snapshot().find(table->name).table;
  EXPECT_EQ(store_->snapshot().version(), 2);
  EXPECT_EQ(stored->id, table->id);
  EXPECT_EQ(stored->columns[0].id, table->columns[0].id);
  EXPECT_EQ(stored->columns[0].next_identity, 42);
  EXPECT_THAT(stored->row_order, testing::ElementsAre(OrderedColumn{0, Direction::Clustered}));
  EXPECT_THAT(stored->files,
              testing::ElementsAre(testing::Pointee(testing::FieldsAre(7, 100, 2000, 99))));
}

TEST_F(StoreTest, ADroppedTableTakesItsRecordsAndItsIdWithIt) {
  const auto kept = create("kept");
  const auto dropped = create("t");
  store_->write([&](Transaction& change) {
    change.put_record(kept->id, "r", "stays");
    change.put_record(dropped->id, "r", "goes");
  });
  store_->write([&](Transaction& change) { change.drop({.table = dropped}); });
  reopen();
  EXPECT_GT(create("t")->id, dropped->id);
  EXPECT_EQ(store_->record(kept->id, "r"), "stays");
  EXPECT_EQ(store_->record(dropped->id, "r"), std::nullopt);
  const auto update_stale = [&](Transaction& change) {
    change.update_table(*dropped, [](Table&) {});
  };
  EXPECT_THAT([&] { store_->write(update_stale); }, fails_with(ErrorCode::Aborted));
}

TEST_F(StoreTest, AFailedWriteLeavesNothingForTheNextToCommit) {
  const auto create_twice = [](Transaction& change) {
    change.create_table(declared("t"));
    change.create_table(declared("t"));
  };
  EXPECT_THAT([&] { store_->write(create_twice); }, fails_with(ErrorCode::AlreadyExists));
  create("u");
  reopen();
  EXPECT_FALSE(store_->snapshot().find(declared("t").name));
  EXPECT_EQ(store_->snapshot().version(), 1);
}

TEST_F(StoreTest, RefusesWhatItCouldNotReadBack) {
  EXPECT_THAT([&] { create("caf\xE9"); }, fails_with(ErrorCode::InvalidArgument));
  EXPECT_NO_THROW(reopen());
}

TEST_F(StoreTest, RefusesANewerFormat) {
  store_.reset();
  {
    Database database(folder_);
    database.stage_put(kHeaderKey, encode(StoreHeader{.format = kStoreFormat + 1}));
    database.commit();
  }
  EXPECT_THAT([&] { reopen(); }, fails_with(ErrorCode::FailedPrecondition));
}

}  // namespace
}  // namespace sextant
