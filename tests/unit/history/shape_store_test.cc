#include "statsstore/history/shape_store.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "statsstore/history/outline_record.h"
#include "statsstore/history/timings.h"

namespace sextant::history {
namespace {

class ShapeStoreTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  HistoryFile open_file() {
    std::filesystem::create_directories(root);
    return {root / "history", [this](std::string_view fault) { faults.emplace_back(fault); }};
  }

  static void use(ShapeStore& shapes, uint64_t id, int64_t when) {
    shapes.change(id, [&](Shape& shape) {
      shape.set_text(std::string(500, 'x'));
      shape.set_last_used(when);
    });
  }

  std::filesystem::path root =
      std::filesystem::path(testing::TempDir()) / ("shapes" + std::to_string(getpid()));
  std::vector<std::string> faults;
};

TEST_F(ShapeStoreTest, TheLeastRecentlyUsedMakeWayUnlessPinned) {
  for (const bool is_reopened : {false, true}) {
    HistoryFile file = open_file();
    ShapeStore shapes(file, is_reopened ? 1'000'000 : 10'000);
    if (!is_reopened) {
      shapes.change(0, [](Shape& shape) { shape.set_pinned(kOriginal); });
      for (int id = 2; id < 100; ++id) {
        use(shapes, id, id);
        use(shapes, 1, id);
      }
    }
    EXPECT_LE(shapes.size().bytes, 10'000);
    Shape shape;
    for (const uint64_t id : {0, 1, 99}) EXPECT_TRUE(shapes.read(id, shape)) << id;
    EXPECT_FALSE(shapes.read(50, shape));
  }
}

TEST_F(ShapeStoreTest, ADamagedFileIsSetAside) {
  {
    HistoryFile file = open_file();
    ShapeStore shapes(file, 10'000);
    use(shapes, 1, 1);
  }
  std::ofstream(root / "history" / "CURRENT") << "nonsense";
  HistoryFile file = open_file();
  ShapeStore shapes(file, 10'000);
  EXPECT_EQ(shapes.size().shapes, 0);
  use(shapes, 2, 2);
  EXPECT_EQ(faults.size(), 1);
  EXPECT_TRUE(std::filesystem::exists(root / "history.damaged"));
}

TEST(OutlineRecord, ReadsBackEqual) {
  const Outline outline{.is_pinned = true,
                        .choices = {3, UINT32_MAX},
                        .joins = {{1, 1, 2, JoinWay::Lookup},
                                  {1, 3, relation_bit(63), JoinWay::Hash, true},
                                  {9, 1, 2, JoinWay::Merge}}};
  for (const Outline& each :
       {outline, Outline{}, Outline{.as_written = true, .is_restricted = true}}) {
    EXPECT_EQ(decode_outline(encode_outline(each)), each);
    EXPECT_FALSE(encode_outline(each).empty());
  }
}

}  // namespace
}  // namespace sextant::history
