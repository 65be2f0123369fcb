// With the cost of a plan set to the sum of its intermediate sizes, compares the enumerator's best
// with a brute-force search that shares no code with it.

#include "optimizer/search/joins/enumeration.h"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>
#include <random>
#include "optimizer/catalog/settings.h"

namespace sextant {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
constexpr JoinBudget kNoBudget{UINT64_MAX, UINT64_MAX};

struct Problem {
  size_t relations = 0;
  std::vector<std::pair<RelationSet, RelationSet>> edges;
  std::vector<double> rows;  // by set
  std::vector<std::string> names;

  Hypergraph hypergraph() const {
    Hypergraph graph(relations);
    for (const auto& [a, b] : edges) graph.add_edge(a, b);
    return graph;
  }
};

struct Outcome {
  double cost = 0;
  size_t pairs = 0;
  EnumerationMethod method = EnumerationMethod::Exhaustive;
};

// Tries every split of every set.
Outcome brute_force(const Problem& problem) {
  std::vector<double> best(problem.rows.size(), kImpossible);
  size_t pairs = 0;
  for (RelationSet set = 1; set < best.size(); ++set) {
    if (std::has_single_bit(set)) best[set] = 0;
    if (problem.rows[set] == kImpossible) continue;
    for (RelationSet a = (set - 1) & set; a > (set ^ a); a = (a - 1) & set) {
      const RelationSet b = set ^ a;
      const auto connects = [&](const auto& edge) {
        return (is_subset(edge.first, a) && is_subset(edge.second, b)) ||
               (is_subset(edge.first, b) && is_subset(edge.second, a));
      };
      if (best[a] + best[b] == kImpossible || std::ranges::none_of(problem.edges, connects))
        continue;
      ++pairs;
      best[set] = std::min(best[set], best[a] + best[b] + problem.rows[set]);
    }
  }
  return {best.back(), pairs};
}

Outcome enumerated(const Problem& problem, JoinBudget budget) {
  const Enumeration found = enumerate_joins(
      problem.hypergraph(), [&](RelationSet set) { return problem.rows[set]; }, budget);
  std::vector<double> best(found.sets.size(), kImpossible);
  std::fill_n(best.begin(), problem.relations, 0);
  std::vector<bool> used(found.sets.size());
  for (const auto& [a, b, joined] : found.pairs) {
    EXPECT_FALSE(used[joined]) << "a set is used before it is complete";
    used[a] = used[b] = true;
    best[joined] = std::min(best[joined], best[a] + best[b] + problem.rows[found.sets[joined]]);
  }
  EXPECT_EQ(found.sets[found.pairs.back().joined], problem.rows.size() - 1);
  return {best[found.pairs.back().joined], found.pairs.size(), found.method};
}

// A random tree of joins with an edge across each, some of them hyperedges, and a few edges more.
Problem random_problem(std::mt19937& random) {
  Problem problem{.relations = 2 + (random() % 8)};
  const auto some_of = [&](RelationSet set) {
    RelationSet chosen = 0;
    while (chosen == 0) chosen = set & random();
    return random() % 4 == 0 ? chosen : chosen & -chosen;
  };
  std::vector<RelationSet> parts;
  for (size_t i = 0; i < problem.relations; ++i) parts.push_back(relation_bit(i));
  while (parts.size() > 1) {
    std::ranges::shuffle(parts, random);
    const RelationSet taken = parts.back();
    parts.pop_back();
    for (size_t i = 0; i <= random() % 2; ++i)
      problem.edges.emplace_back(some_of(parts[0]), some_of(taken));
    parts[0] |= taken;
  }
  problem.rows.resize(size_t{1} << problem.relations);
  for (double& rows : problem.rows) rows = static_cast<double>(1 + (random() % 10'000));
  return problem;
}

Problem read_problem(const std::filesystem::path& path) {
  std::ifstream file(path);
  Problem problem;
  size_t edges = 0;
  size_t subsets = 0;
  file >> problem.relations >> edges >> subsets;
  problem.names.resize(problem.relations);
  for (std::string& name : problem.names) file >> name;
  for (size_t a = 0, b = 0; problem.edges.size() < edges && file >> a >> b;) {
    problem.edges.emplace_back(relation_bit(a), relation_bit(b));
  }
  problem.rows.resize(size_t{1} << problem.relations, kImpossible);
  for (RelationSet set = 0; file >> set;) file >> problem.rows.at(set);
  return problem;
}

TEST(Enumeration, FindsEachPairOfARandomHypergraphOnce) {
  std::mt19937 random(7);  // NOLINT(cert-msc51-cpp,cert-msc32-c)
  for (int trial = 0; trial < 500; ++trial) {
    const Problem problem = random_problem(random);
    const Outcome expected = brute_force(problem);
    const Outcome actual = enumerated(problem, kNoBudget);
    ASSERT_EQ(actual.cost, expected.cost) << "trial " << trial;
    ASSERT_EQ(actual.pairs, expected.pairs) << "trial " << trial;
  }
}

TEST(Enumeration, AShortlistOfAnyLengthHoldsTheOptimum) {
  std::mt19937 random(11);  // NOLINT(cert-msc51-cpp,cert-msc32-c)
  for (int trial = 0; trial < 300; ++trial) {
    const Problem problem = random_problem(random);
    const uint64_t length = random() % 40;
    const Outcome actual = enumerated(problem, {UINT64_MAX, length});
    ASSERT_EQ(actual.cost, brute_force(problem).cost) << "trial " << trial;
    ASSERT_LT(actual.pairs, length + problem.relations) << "trial " << trial;
  }
}

TEST(Enumeration, FallsBackAsTheBudgetShrinks) {
  Problem clique{.relations = 9, .rows = std::vector<double>(512)};
  for (size_t i = 0; i < clique.relations; ++i) {
    for (size_t j = 0; j < i; ++j) clique.edges.emplace_back(relation_bit(i), relation_bit(j));
  }
  std::mt19937 random(3);  // NOLINT(cert-msc51-cpp,cert-msc32-c)
  for (double& rows : clique.rows) rows = static_cast<double>(1 + (random() % 10'000));

  // (3^9 - 2^10 + 1) / 2 pairs in all; (9^3 - 9) / 6 in one order; 8 in one tree.
  const Outcome every = enumerated(clique, {9'330, 9'330});
  const Outcome best = enumerated(clique, {9'330, 0});
  const Outcome runs = enumerated(clique, {120, 120});
  const Outcome greedy = enumerated(clique, {119, 119});
  EXPECT_EQ(std::pair(every.method, every.pairs),
            std::pair(EnumerationMethod::Exhaustive, 9'330UL));
  EXPECT_EQ(std::pair(runs.method, runs.pairs), std::pair(EnumerationMethod::Linearized, 120UL));
  EXPECT_EQ(std::pair(greedy.method, greedy.pairs), std::pair(EnumerationMethod::Greedy, 8UL));
  EXPECT_EQ(std::pair(best.method, best.pairs), std::pair(EnumerationMethod::Shortlisted, 8UL));
  EXPECT_EQ(best.cost, every.cost);
  EXPECT_LE(every.cost, runs.cost);
  EXPECT_LE(runs.cost, greedy.cost);
}

TEST(Enumeration, JoinsADependentRelationOnlyAfterWhatItNeeds) {
  Hypergraph graph(4);
  graph.add_edge(0b0001, 0b0010);
  graph.add_dependent(2, 0b0011);
  graph.add_edge(0b0100, 0b1000);
  const Enumeration found = enumerate_joins(graph, [](RelationSet) { return 1.0; }, kNoBudget);
  EXPECT_EQ(found.sets, (std::vector<RelationSet>{1, 2, 4, 8, 0b0011, 0b0111, 0b1111}));
}

TEST(Enumeration, ReachesTheOptimumOfEveryJobGraph) {
  const std::filesystem::path folder = "../shared/corpus/job/graphs";
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << folder << " is absent";
  std::map<std::string, Problem> problems;
  std::map<std::string, double> table_rows;  // the most that any query leaves of the table
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const Problem& problem = problems[entry.path().stem()] = read_problem(entry.path());
    for (size_t i = 0; i < problem.relations; ++i) {
      double& rows = table_rows[problem.names[i]];
      rows = std::max(rows, problem.rows[relation_bit(i)]);
    }
  }
  ASSERT_EQ(problems.size(), 113);
  double log_excess = 0;
  double worst = 1;
  for (const auto& [query, problem] : problems) {
    const double optimum = brute_force(problem).cost;
    ASSERT_TRUE(std::isfinite(optimum)) << query;
    EXPECT_EQ(enumerated(problem, kNoBudget).cost, optimum) << query;
    double work = 0;  // a nanosecond a row: less than any scan is costed at
    for (const std::string& name : problem.names) work += table_rows[name];
    const double cost =
        enumerated(problem, JoinBudget::for_work(work, Settings{}.join_budget)).cost;
    const double ratio = cost == optimum ? 1 : cost / optimum;
    if (ratio > 1.02)
      std::cout << query << " " << ratio << " " << problem.relations << " " << work << "\n";
    log_excess += std::log(ratio);
    worst = std::max(worst, ratio);
  }
  const auto graphs = static_cast<double>(problems.size());
  std::cout << "Against the optimum: " << std::exp(log_excess / graphs) << " in geometric mean, "
            << worst << " at worst\n";
  EXPECT_LE(std::exp(log_excess / graphs), 1.02);
  EXPECT_LE(worst, 1.2);
}

}  // namespace
}  // namespace sextant
