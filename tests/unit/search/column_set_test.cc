#include "optimizer/ir/column_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <ranges>
#include <set>
#include <vector>

namespace sextant {
namespace {

using Reference = std::set<ColumnId>;

Reference members(const ColumnSet& set) { return {set.begin(), set.end()}; }

TEST(ColumnSet, AgreesWithAnOrderedSet) {
  std::mt19937 random(5);  // NOLINT(cert-msc51-cpp,cert-msc32-c)
  const auto draw = [&] {
    const ColumnId low = random() % 300;
    const ColumnId spread = 1 + (random() % 400);
    std::vector<ColumnId> columns(random() % 6);
    for (ColumnId& column : columns) column = low + (random() % spread);
    if (random() % 4 != 0)
      return std::pair(ColumnSet(columns), Reference(columns.begin(), columns.end()));
    const auto run = std::views::iota(low, low + spread);
    return std::pair(ColumnSet::range(low, spread), Reference(run.begin(), run.end()));
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const auto [a, in_a] = draw();
    const auto [b, in_b] = draw();
    Reference either;
    Reference both;
    Reference only_a;
    std::ranges::set_union(in_a, in_b, std::inserter(either, either.end()));
    std::ranges::set_intersection(in_a, in_b, std::inserter(both, both.end()));
    std::ranges::set_difference(in_a, in_b, std::inserter(only_a, only_a.end()));
    ASSERT_EQ(members(a | b), either);
    ASSERT_EQ(members(a & b), both);
    ASSERT_EQ(members(a - b), only_a);
    ASSERT_EQ(a.size(), in_a.size());
    ASSERT_EQ(a.intersects(b), !both.empty());
    ASSERT_EQ(a.contains(b), both == in_b);
    ASSERT_EQ((a - b) | (a & b), a);
  }
}

}  // namespace
}  // namespace sextant
