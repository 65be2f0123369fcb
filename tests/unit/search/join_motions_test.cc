// Runs every join over every pair of loci on a simulated cluster, and compares with one process.

#include "optimizer/search/joins/join_motions.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <random>
#include <sstream>

namespace sextant {
namespace {

using enum LocusKind;

constexpr int kNull = -1;
constexpr int kSegments = 3;
constexpr int kCoordinator = kSegments;
constexpr std::array kLoci{Entry,      SingleQE, General,  SegmentGeneral,
                           Replicated, Hashed,   HashedOJ, Strewn};

struct Row {
  int key = kNull;
  int id = kNull;
  int partner = kNull;  // the matched row's id, or the mark
  auto operator<=>(const Row&) const = default;
};
using Rows = std::vector<Row>;
using Cluster = std::array<Rows, kSegments + 1>;

struct Variant {
  JoinKind kind;
  bool null_aware = false;  // the equality is the test of NOT IN or of a mark
  bool nulls_match = false;
};
constexpr auto kVariants = std::to_array<Variant>({
    {JoinKind::Inner},
    {JoinKind::Left},
    {JoinKind::Full},
    {JoinKind::Semi},
    {JoinKind::Anti},
    {JoinKind::Mark},
    {JoinKind::Single},
    {JoinKind::Anti, true},
    {JoinKind::Mark, true},
    {JoinKind::Inner, false, true},
    {JoinKind::Full, false, true},
    {JoinKind::Anti, false, true},
});

void join_one_row(const Variant& join, const Row& row, const Rows& right,
                  std::vector<bool>& matched, Rows& out) {
  bool found = false;
  bool unknown = false;
  for (size_t i = 0; i < right.size(); ++i) {
    const bool has_null = row.key == kNull || right[i].key == kNull;
    unknown |= has_null && join.null_aware;
    if (row.key != right[i].key || (has_null && !join.nulls_match)) continue;
    found = matched[i] = true;
    if (emits_right(join.kind)) out.push_back({row.key, row.id, right[i].id});
  }
  const int miss = unknown ? kNull : 0;
  if (join.kind == JoinKind::Mark) {
    out.push_back({row.key, row.id, found ? 1 : miss});
  } else if (join.kind == JoinKind::Semi ? found
                                         : join.kind != JoinKind::Inner && !found && !unknown) {
    out.push_back(row);
  }
}

Rows join_locally(const Variant& join, const Rows& left, const Rows& right) {
  Rows out;
  std::vector<bool> matched(right.size());
  for (const Row& row : left) join_one_row(join, row, right, matched, out);
  for (size_t i = 0; join.kind == JoinKind::Full && i < right.size(); ++i) {
    if (!matched[i]) out.push_back({.partner = right[i].id});
  }
  std::ranges::sort(out);
  return out;
}

int home(int key) { return (key + kSegments) % kSegments; }

std::vector<int> nodes_of(LocusKind locus) {
  if (locus == Entry) return {kCoordinator};
  if (locus == SingleQE) return {1};
  if (locus == General) return {0, 1, 2, kCoordinator};
  return {0, 1, 2};
}

Cluster place(const Rows& rows, LocusKind locus) {
  Cluster cluster;
  for (const Row& row : rows) {
    if (!is_partitioned(locus)) {
      for (const int node : nodes_of(locus)) cluster.at(node).push_back(row);
    } else {
      const bool by_key = locus == Hashed || (locus == HashedOJ && row.key != kNull);
      cluster.at(by_key ? home(row.key) : row.id % kSegments).push_back(row);
    }
  }
  return cluster;
}

// Whether the nodes of `result`, each joining what it has, give the right rows in the right places.
bool is_sound(const Variant& join, LocusKind left, LocusKind right, LocusKind result) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp,cert-msc32-c)
  for (int trial = 0; trial < 60; ++trial) {
    std::array<Rows, 2> inputs;
    for (Rows& rows : inputs) {
      rows.resize(random() % 7);
      for (int id = 0; Row& row : rows) row = {static_cast<int>(random() % 6) - 1, id++};
    }
    const Rows expected = join_locally(join, inputs[0], inputs[1]);
    const Cluster lefts = place(inputs[0], left);
    const Cluster rights = place(inputs[1], right);
    Rows all;
    for (const int node : nodes_of(result)) {
      const Rows local = join_locally(join, lefts.at(node), rights.at(node));
      if (!is_partitioned(result) && local != expected) return false;
      for (const Row& row : local) {
        const bool has_a_home = result == Hashed || (result == HashedOJ && row.key != kNull);
        if (has_a_home && home(row.key) != node) return false;
        all.push_back(row);
      }
    }
    std::ranges::sort(all);
    if (is_partitioned(result) && all != expected) return false;
  }
  return true;
}

JoinPlacement placement(const Variant& join, LocusKind left, LocusKind right) {
  const auto on_keys = [&](LocusKind locus) {
    return !join.null_aware && (locus == Hashed || (locus == HashedOJ && !join.nulls_match));
  };
  return {join.kind,
          left,
          right,
          !join.null_aware,
          on_keys(left),
          on_keys(right),
          on_keys(left) && on_keys(right)};
}

void for_each_case(const auto& check) {
  for (const Variant& join : kVariants) {
    for (const LocusKind left : kLoci) {
      for (const LocusKind right : kLoci) {
        SCOPED_TRACE(testing::Message()
                     << "variant " << &join - kVariants.data() << ", loci "
                     << static_cast<int>(left) << " and " << static_cast<int>(right));
        check(join, left, right, legal_motions(placement(join, left, right)));
      }
    }
  }
}

TEST(JoinMotions, EveryOptionGivesEachRowOnceWhereItSays) {
  for_each_case([](const Variant& join, LocusKind left, LocusKind right, const auto& options) {
    EXPECT_FALSE(options.empty());
    for (const JoinMotions& option : options) {
      EXPECT_TRUE(is_sound(join, locus_after(option.left, left), locus_after(option.right, right),
                           option.result));
    }
  });
}

TEST(JoinMotions, NothingMovesUnlessItHasTo) {
  for_each_case([](const Variant& join, LocusKind left, LocusKind right, const auto& options) {
    // A broadcast feeds a fragment with an instance on every segment, never a single process.
    if ((left == Replicated && right == SingleQE) || (left == SingleQE && right == Replicated))
      return;
    // This would work, as all of a row's matches are on one segment, but preserved rows are never
    // copied.
    if (join.kind == JoinKind::Semi && is_everywhere(left) &&
        (right == Hashed || right == HashedOJ))
      return;
    // The fragment of a partitioned input runs on every segment, and that of a single one does not.
    const bool mixes = is_partitioned(left) != is_partitioned(right) && !is_everywhere(left) &&
                       !is_everywhere(right);
    const bool could_stay = !mixes && std::ranges::any_of(kLoci, [&](LocusKind result) {
      return is_partitioned(result) == (is_partitioned(left) || is_partitioned(right)) &&
             is_sound(join, left, right, result);
    });
    EXPECT_EQ(options[0].left == Move::Stay && options[0].right == Move::Stay, could_stay);
  });
}

TEST(JoinMotions, BroadcastsWheneverThatIsSound) {
  for (const Variant& join : kVariants) {
    const auto options = legal_motions(placement(join, Strewn, Strewn));
    EXPECT_EQ(std::ranges::contains(options, Move::Broadcast, &JoinMotions::left),
              is_sound(join, Replicated, Strewn, Strewn));
    EXPECT_EQ(std::ranges::contains(options, Move::Broadcast, &JoinMotions::right),
              is_sound(join, Strewn, Replicated, Strewn));
    EXPECT_EQ(std::ranges::contains(options, Move::Redistribute, &JoinMotions::left),
              is_sound(join, Hashed, Hashed, Strewn));
  }
}

std::string motion_table(const Variant& join) {
  constexpr std::array kCodes{"En", "QE", "Ge", "SG", "Re", "Ha", "OJ", "St"};
  constexpr std::string_view kMoves = "-RBES";
  std::ostringstream table;
  table << "| left \\ right |";
  for (const char* code : kCodes) table << " " << code << " |";
  table << "\n|---|---|---|---|---|---|---|---|---|\n";
  for (const LocusKind left : kLoci) {
    table << "| **" << kCodes.at(std::to_underlying(left)) << "** |";
    for (const LocusKind right : kLoci) {
      for (const JoinMotions& option : legal_motions(placement(join, left, right))) {
        table << " `" << kMoves[std::to_underlying(option.left)]
              << kMoves[std::to_underlying(option.right)] << ":"
              << kCodes.at(std::to_underlying(option.result)) << "`";
      }
      table << " |";
    }
    table << "\n";
  }
  return table.str();
}

TEST(JoinMotions, AreThoseInTheDocs) {
  std::ostringstream docs;
  docs << std::ifstream("docs/internals/distribution.md").rdbuf();
  for (const Variant& join : kVariants) {
    if (join.nulls_match) continue;
    EXPECT_TRUE(docs.str().contains(motion_table(join))) << "missing:\n" << motion_table(join);
  }
}

}  // namespace
}  // namespace sextant
