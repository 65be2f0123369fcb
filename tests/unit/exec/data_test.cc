#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <random>
#include <thread>

#include "exec/data/concatenation.h"
#include "exec/data/file_space.h"
#include "exec/data/group_finder.h"
#include "exec/data/key_map.h"
#include "exec/data/runtime_filter.h"
#include "exec/data/sorter.h"
#include "exec/data/spill_file.h"
#include "optimizer/types/error.h"
#include "optimizer/types/vector_ops.h"

namespace sextant::exec {
namespace {

// Values that tie often, and differ where a code or a digit of 64 bits ends.
Value awkward_value(DataType type, std::mt19937_64& random) {
  const auto pick = [&]<typename T>(std::initializer_list<T> values) {
    return values.begin()[random() % values.size()];
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (random() % 12 == 0) return Value::null(type);
  switch (type.representation()) {
    case Representation::Bool: return Value::boolean(random() % 2 == 0);
    case Representation::Int32: return Value::integer(type, pick({INT32_MIN, -1, 0, 7, INT32_MAX}));
    case Representation::Int64:
      return Value::integer(type, pick({kLeastCode, -1L, 0L, 1L << 32U, kGreatestCode}));
    case Representation::Int128:
      return Value::decimal(type,
                            (Int128{pick({-1, 0, 1})} * kGreatestCode * 4) + pick({-1, 0, 1}));
    case Representation::Float64:
      return Value::floating(type, pick({-kInfinity, -2.5, -0.0, 0.0, 1e-300, std::nan("")}));
    case Representation::Interval: return Value::interval({pick({-1, 0, 1}), pick({0, 30}), 0});
    case Representation::String: break;
  }
  std::string text(pick({0, 5, 6, 11, 13, 20}), 'a');
  for (size_t i = random() % 3; i > 0; --i) text += pick({'\0', 'a', '\xff'});
  return Value::string(text);
}

class DataTest : public testing::TestWithParam<DataType> {
 protected:
  VectorBuffer column(DataType type, size_t size) {
    VectorBuffer buffer(type);
    for (size_t row = 0; row < size; ++row) buffer.append(awkward_value(type, random_));
    return buffer;
  }

  std::mt19937_64 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  MemoryBudget memory_{"test's", size_t{1} << 30U};
};

INSTANTIATE_TEST_SUITE_P(Types, DataTest,
                         testing::Values(kBool, kInt32, kInt64, DataType::decimal(38, 0), kFloat64,
                                         kString, kInterval));

TEST(MemoryBudget, ReclaimsAgainWhenAnotherTakesTheRoom) {
  int rounds = 0;
  MemoryBudget budget("test's", 100, nullptr, {.reclaim = [&](size_t bytes) {
                        // What the first round frees is taken at once, so the total stays as it
                        // was.
                        if (++rounds == 2) budget.release(bytes);
                        return rounds <= 2;
                      }});
  budget.charge(100);
  budget.charge(10);
  EXPECT_EQ(budget.used(), 100);
  EXPECT_THROW(budget.charge(10), Error);
  EXPECT_EQ(budget.used(), 100);
}

TEST_P(DataTest, SortingInPartsEqualsAStableSortByComparison) {
  constexpr size_t kSize = 33'000;
  const VectorBuffer first = column(GetParam(), kSize);
  const VectorBuffer second = column(kString, kSize);
  for (const Direction direction : {Direction::Ascending, Direction::Descending}) {
    const std::array keys{SortColumn{first.vector(), {0, direction, random_() % 2 == 0}},
                          SortColumn{second.vector(), {0, Direction::Descending, true}}};
    SortParts parts = split_for_sorting(keys, kSize);
    ASSERT_GT(parts.count(), 1U);
    for (size_t i = 0; i < parts.count(); ++i) sort_rows(keys, parts.part(i), memory_);
    const auto out_of_order = [&](uint32_t a, uint32_t b) {
      const std::weak_ordering order = compare_in_order(keys, a, keys, b);
      return order > 0 || (order == 0 && a >= b);
    };
    EXPECT_EQ(std::ranges::adjacent_find(parts.rows, out_of_order), parts.rows.end());
  }
}

TEST_P(DataTest, ARangeOfCodesSelectsWhatComparingThemDoes) {
  const VectorBuffer buffer = column(GetParam(), 203);
  const Vector values = buffer.vector();
  std::vector<uint32_t> out(values.size());
  // Each instruction set in turn, down to that of the oldest processors.
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (size_t round = 0; round < 200; ++round) {
    hwy::SetSupportedTargetsForTest(targets[round % targets.size()]);
    hwy::GetChosenTarget().DeInit();
    CodeRange whole = CodeRange::none();
    for (uint32_t row = 0; row < values.size(); ++row) {
      if (!values.is_null(row)) whole = whole | code_range(values.slice(row, 1));
    }
    EXPECT_EQ(code_range(values).low, whole.low);
    EXPECT_EQ(code_range(values).high, whole.high);
    const CodeRange range = code_range(column(GetParam(), 2).vector());
    std::vector<uint32_t> expected;
    for (uint32_t row = 0; row < values.size(); ++row) {
      if (!values.is_null(row) && range.contains(order_code(values.value(row)))) {
        expected.push_back(row);
      }
    }
    const Selection rows =
        select_in_range(values, range, Selection::all(values.size()), out.data());
    EXPECT_EQ(std::vector(rows.data(), rows.data() + rows.size()), expected);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_P(DataTest, ARuntimeFilterPassesAllItsKeysButNoNull) {
  const VectorBuffer buffer = column(GetParam(), 100);
  const Vector keys = buffer.vector();
  const RuntimeFilter filter(std::array{keys.slice(0, 3), keys.slice(3, 97)}, memory_);
  std::vector<uint32_t> out(keys.size());
  std::vector<uint64_t> hashes;
  std::vector<uint32_t> scratch;
  EXPECT_EQ(filter.select(keys, Selection::all(keys.size()), out.data(), hashes, scratch).size(),
            rows_without_nulls({&keys, 1}, keys.size(), scratch).size());
}

// The integer key drifts, so the array is widened, outgrown and given up; dictionaries change.
TEST_P(DataTest, RowsShareAGroupExactlyWhenTheirKeysAreEqual) {
  const auto before = [](const std::pair<int64_t, Value>& a, const std::pair<int64_t, Value>& b) {
    if (a.first != b.first) return a.first < b.first;
    if (a.second.is_null() || b.second.is_null()) return a.second.is_null() < b.second.is_null();
    return compare(a.second, b.second) < 0;
  };
  std::map<std::pair<int64_t, Value>, uint32_t, decltype(before)> groups(before);
  GroupFinder finder(Types{kInt64, GetParam()}, memory_);
  constexpr size_t kSize = 256;
  for (int64_t batch = 0; batch < 60; ++batch) {
    const VectorBuffer entries = column(GetParam(), batch < 30 ? 1 : 4);
    std::vector<int64_t> numbers(kSize);
    std::vector<uint32_t> indices(kSize);
    std::vector<uint32_t> found(kSize);
    for (int64_t& number : numbers) number = static_cast<int64_t>(random_() % 3) - (batch / 4);
    for (uint32_t& index : indices) index = random_() % entries.size();
    if (batch == 50) numbers[9] = kLeastCode;
    const Vector second = Vector::dictionary(entries.vector(), indices.data(), kSize);
    finder.find({{Vector::flat(kInt64, numbers.data(), nullptr, kSize), second}, kSize},
                found.data());
    for (size_t row = 0; row < kSize; ++row) {
      const auto known = groups.try_emplace({numbers[row], second.value(row)}, found[row]).first;
      ASSERT_EQ(found[row], known->second);
    }
    ASSERT_EQ(finder.table().size(), groups.size());
  }
}

// Gives each of three threads every third number below `count`.
void share_among_threads(size_t count, const std::function<void(size_t)>& work) {
  std::array<std::jthread, 3> threads;
  for (size_t first = 0; first < threads.size(); ++first) {
    threads.at(first) = std::jthread([&, first] {
      for (size_t item = first; item < count; item += threads.size()) work(item);
    });
  }
}

std::vector<std::vector<uint32_t>> rows_found(const KeyMap& map, const Batch& probes) {
  Matches matches;
  KeyTable::Scratch scratch;
  map.find(probes, matches, scratch);
  std::vector<std::vector<uint32_t>> found(probes.size);
  for (size_t i = 0; i < matches.size; ++i) {
    std::vector<uint32_t>& rows = found[matches.probes[i]];
    if (matches.one_each) {
      rows.push_back(matches.begin[i]);
      continue;
    }
    for (uint32_t place = matches.begin[i]; place < matches.end[i]; ++place) {
      rows.push_back(matches.rows != nullptr ? matches.rows[place] : place);
    }
  }
  return found;
}

TEST_P(DataTest, AMapBuiltByThreadsListsTheRowsOfEachKeyInOrder) {
  constexpr uint32_t kSize = 600;
  const VectorBuffer values = column(GetParam(), kSize);
  for (const uint32_t period : {kSize, kSize / 3}) {
    std::vector<int64_t> numbers(kSize);
    for (uint32_t row = 0; row < kSize; ++row) numbers[row] = row % period;
    const Batch keys{{Vector::flat(kInt64, numbers.data(), nullptr, kSize), values.vector()},
                     kSize};
    KeyMap map(keys, {.piece_rows = 7}, memory_);
    ASSERT_GT(map.pieces(), 1U);
    share_among_threads(map.pieces(), [&](size_t piece) { map.add_piece(piece); });
    map.finish();

    std::vector<std::vector<uint32_t>> expected(kSize);
    for (uint32_t probe = 0; probe < kSize; ++probe) {
      if (values.vector().is_null(probe)) continue;
      for (uint32_t row = probe % period; row < kSize; row += period) {
        if (compare_rows(values.vector(), probe, values.vector(), row) == 0)
          expected[probe].push_back(row);
      }
    }
    EXPECT_EQ(rows_found(map, keys), expected);
  }
}

TEST_P(DataTest, PartsCopiedByThreadsKeepTheirOrderAndTheirStrings) {
  const VectorBuffer values = column(GetParam(), 190);
  const Types types{GetParam()};
  std::vector<RowBuffer> parts;
  for (size_t size = 0, first = 0; first < values.size(); first += size++) {
    parts.emplace_back(types, memory_).append({{values.vector().slice(first, size)}, size});
  }
  Concatenation concatenation(types, std::move(parts), memory_);
  share_among_threads(concatenation.parts(), [&](size_t part) { concatenation.copy(part); });
  const RowBuffer whole = std::move(concatenation).finish();
  ASSERT_EQ(whole.size(), values.size());
  for (size_t row = 0; row < whole.size(); ++row) {
    EXPECT_TRUE(compare_rows(whole.column(0), row, values.vector(), row) == 0) << row;
  }
  EXPECT_EQ(memory_.used(), whole.memory_bytes());
}

TEST(FileSpace, RangesNeverOverlapAndMergeWhenGivenBack) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  FileSpace space;
  std::map<uint64_t, uint64_t> taken;
  for (size_t round = 0; round < 2000; ++round) {
    const uint64_t bytes = 1 + (random() % 40);
    ASSERT_TRUE(taken.emplace(space.take(bytes), bytes).second);
    const auto overlap = [](const auto& a, const auto& b) { return a.first + a.second > b.first; };
    ASSERT_EQ(std::ranges::adjacent_find(taken, overlap), taken.end());
    if (taken.size() < 20) continue;
    const auto range = std::next(taken.begin(), static_cast<int>(random() % taken.size()));
    space.give_back(range->first, range->second);
    taken.erase(range);
  }
  const uint64_t size = space.size();
  EXPECT_LT(size, 2 * 20 * 40);
  for (const auto& [offset, bytes] : taken) space.give_back(offset, bytes);
  EXPECT_EQ(space.take(size), 0U);
}

TEST(SpillFile, ARefusedWriteUsesNoneOfTheLimit) {
  MemoryBudget memory("test's", size_t{1} << 30U);
  const auto rows_of = [&](size_t count) {
    std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::vector<int64_t> values(count);
    for (int64_t& value : values) value = static_cast<int64_t>(random());
    RowBuffer rows(Types{kInt64}, memory);
    rows.append({{Vector::flat(kInt64, values.data(), nullptr, count)}, count});
    return rows;
  };
  SpillSpace space{.folder = testing::TempDir(), .limit = 4096};
  {
    SpillFile file(space);
    EXPECT_THROW(file.write(rows_of(1000)), Error);
    EXPECT_EQ(space.used, 0U);
    EXPECT_EQ(file.write(rows_of(100)).offset, 0U);
    EXPECT_EQ(space.used, file.size());
  }
  EXPECT_EQ(space.used, 0U);
}

TEST(KeyTableTest, KeysWithOneHashStayApart) {
  MemoryBudget memory("test's", size_t{1} << 30U);
  KeyTable table(Types{kInt64}, memory);
  const std::array<int64_t, 6> keys{5, 6, 5, 7, 7, 6};
  const std::array<uint64_t, 6> hashes{};
  std::array<uint32_t, 6> ids{};
  table.insert({{Vector::flat(kInt64, keys.data(), nullptr, 6)}, 6}, hashes.data(),
               Selection::all(6), ids.data());
  EXPECT_EQ(ids, (std::array<uint32_t, 6>{0, 1, 0, 2, 2, 1}));
}

}  // namespace
}  // namespace sextant::exec
