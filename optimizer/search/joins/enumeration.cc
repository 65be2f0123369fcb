#include "optimizer/search/joins/enumeration.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <optional>

#include "optimizer/search/joins/linear_orders.h"
#include "optimizer/search/joins/shortlist.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

// Collects pairs and numbers their sets.
class PairList {
 public:
  PairList(const Hypergraph& graph, EnumerationMethod method) : graph_(graph), result_{method} {
    constexpr size_t kTypicalSetsPerRelation = 6;
    index_.reserve(graph.size() * kTypicalSetsPerRelation);
    for (size_t i = 0; i < graph.size(); ++i) number(relation_bit(i));
  }

  bool has(RelationSet set) const { return index_.contains(set); }
  size_t size() const { return result_.pairs.size(); }

  // Adds the pair, if each set is a relation or the result of an earlier pair, and the two can be
  // joined.
  void offer(RelationSet a, RelationSet b) {
    const auto of_b = index_.find(b);
    if (of_b == index_.end() || !graph_.can_join(a, b)) return;
    const auto of_a = index_.find(a);
    if (of_a == index_.end()) return;
    const JoinPair pair{of_a->second, of_b->second, number(a | b)};
    result_.pairs.push_back(pair);
  }

  Enumeration take() { return std::move(result_); }

 private:
  uint32_t number(RelationSet set) {
    const auto [entry, is_new] = index_.try_emplace(set, result_.sets.size());
    if (is_new) result_.sets.push_back(set);
    return entry->second;
  }

  const Hypergraph& graph_;
  absl::flat_hash_map<RelationSet, uint32_t> index_;
  Enumeration result_;
};

// The DPhyp algorithm (Moerkotte and Neumann, "Dynamic Programming Strikes Back"), which lists each
// pair of connected sets once. It grows each connected set from its lowest-numbered relation. For
// each set, it then grows the connected sets that can be joined to it, from higher-numbered
// relations only.
class DpHyp {
 public:
  DpHyp(const Hypergraph& graph, uint64_t budget)
      : graph_(graph), pairs_(graph, EnumerationMethod::Exhaustive), budget_(budget) {}

  std::optional<Enumeration> run() {
    for (size_t i = graph_.size(); i-- > 0 && !exhausted();) {
      find_complements(relation_bit(i));
      grow_set(relation_bit(i), up_to(i));
    }
    if (exhausted()) return {};
    return pairs_.take();
  }

 private:
  static RelationSet up_to(size_t relation) {
    return relation_bit(relation) | (relation_bit(relation) - 1);
  }

  // Steps are limited as well as pairs. With hyperedges the algorithm visits sets that are not
  // connected, which take time but give no pair.
  bool exhausted() const {
    constexpr uint64_t kStepsPerPair = 16;
    return pairs_.size() > budget_ || steps_ / kStepsPerPair > budget_;
  }

  // Visits the non-empty subsets in ascending numeric order, so that each comes before its
  // supersets.
  void for_each_subset(RelationSet set, const auto& visit) {
    for (RelationSet subset = set & -set; subset != 0 && !exhausted();
         subset = (subset - set) & set) {
      ++steps_;
      visit(subset);
    }
  }

  void grow_set(RelationSet set, RelationSet excluded) {
    const RelationSet neighbours = graph_.neighbourhood(set, excluded);
    for_each_subset(neighbours, [&](RelationSet added) {
      if (pairs_.has(set | added)) find_complements(set | added);
    });
    for_each_subset(neighbours,
                    [&](RelationSet added) { grow_set(set | added, excluded | neighbours); });
  }

  void find_complements(RelationSet set) {
    const RelationSet excluded = set | up_to(first_relation(set));
    const RelationSet neighbours = graph_.neighbourhood(set, excluded);
    for (RelationSet rest = neighbours; rest != 0;) {
      const size_t highest = std::bit_width(rest) - 1;
      rest ^= relation_bit(highest);
      pairs_.offer(set, relation_bit(highest));
      grow_complement(set, relation_bit(highest), excluded | (neighbours & up_to(highest)));
    }
  }

  void grow_complement(RelationSet set, RelationSet complement, RelationSet excluded) {
    const RelationSet neighbours = graph_.neighbourhood(complement, excluded);
    for_each_subset(neighbours, [&](RelationSet added) { pairs_.offer(set, complement | added); });
    for_each_subset(neighbours, [&](RelationSet added) {
      grow_complement(set, complement | added, excluded | neighbours);
    });
  }

  const Hypergraph& graph_;
  PairList pairs_;
  uint64_t budget_;
  uint64_t steps_ = 0;
};

// Always makes the join with the smallest result. Gives the tree's relations from left to right.
std::vector<size_t> join_greedily(const Hypergraph& graph, SetRows rows, PairList& pairs) {
  struct Tree {
    RelationSet set;
    std::vector<size_t> relations;
  };
  std::vector<Tree> trees;
  for (size_t i = 0; i < graph.size(); ++i) trees.push_back({relation_bit(i), {i}});
  absl::flat_hash_map<RelationSet, double> known_rows;

  while (trees.size() > 1) {
    std::optional<std::tuple<double, size_t, size_t>> best;
    for (size_t i = 0; i < trees.size(); ++i) {
      for (size_t j = i + 1; j < trees.size(); ++j) {
        if (!graph.can_join(trees[i].set, trees[j].set)) continue;
        const auto [entry, is_new] = known_rows.try_emplace(trees[i].set | trees[j].set);
        if (is_new) entry->second = rows(entry->first);
        if (!best || entry->second < std::get<0>(*best)) best = {entry->second, i, j};
      }
    }
    if (!best) throw Error(ErrorCode::Internal, "the join graph is not connected");
    const auto [size, i, j] = *best;
    pairs.offer(trees[i].set, trees[j].set);
    if (trees[i].relations.size() < trees[j].relations.size()) std::swap(trees[i], trees[j]);
    trees[i].set |= trees[j].set;
    std::ranges::copy(trees[j].relations, std::back_inserter(trees[i].relations));
    trees.erase(trees.begin() + static_cast<std::ptrdiff_t>(j));
  }
  return std::move(trees[0].relations);
}

// Lists every way to split every run of adjacent relations, in each of the orders (Neumann and
// Radke, "Adaptive Optimization of Very Large Join Queries"). In the order a, b, c, the run abc
// splits into (a, bc) and (ab, c). A pair that several orders share is listed once.
std::optional<Enumeration> join_runs(const Hypergraph& graph,
                                     std::span<const std::vector<size_t>> orders, uint64_t budget) {
  std::vector<std::vector<RelationSet>> prefixes;
  for (const std::vector<size_t>& order : orders) {
    std::vector<RelationSet>& before = prefixes.emplace_back(1, 0);
    for (const size_t relation : order) before.push_back(before.back() | relation_bit(relation));
  }
  PairList pairs(graph, EnumerationMethod::Linearized);
  absl::flat_hash_set<std::pair<RelationSet, RelationSet>> offered;
  for (size_t length = 2; length <= graph.size(); ++length) {
    for (const std::vector<RelationSet>& before : prefixes) {
      for (size_t start = 0, end = length; end < before.size(); ++start, ++end) {
        if (!graph.is_connected(before[end] ^ before[start])) continue;
        for (size_t split = start + 1; split < end; ++split) {
          const RelationSet a = before[split] ^ before[start];
          const RelationSet b = before[end] ^ before[split];
          if (orders.size() == 1 || offered.emplace(std::min(a, b), std::max(a, b)).second) {
            pairs.offer(a, b);
          }
        }
      }
    }
    if (pairs.size() > budget) return {};
  }
  return pairs.take();
}

Enumeration list_joins(const Hypergraph& graph, SetRows rows, uint64_t budget) {
  if (std::optional<Enumeration> every = DpHyp(graph, budget).run()) return std::move(*every);
  PairList greedy(graph, EnumerationMethod::Greedy);
  std::vector<std::vector<size_t>> orders{join_greedily(graph, rows, greedy)};

  constexpr size_t kMostLinearOrders = 4;
  const size_t size = graph.size();
  const size_t width = budget / (2 * size * size);
  if (width > 0)
    std::ranges::move(linear_orders(graph, rows, width, kMostLinearOrders),
                      std::back_inserter(orders));
  std::optional<Enumeration> runs = join_runs(graph, orders, budget);
  if (!runs && orders.size() > 1) runs = join_runs(graph, std::span(orders).first(1), budget);
  return runs ? std::move(*runs) : greedy.take();
}

}  // namespace

// Listing and costing may each take about 1% of the estimated time to read the inputs.
JoinBudget JoinBudget::for_work(double work, uint64_t most_listed) {
  constexpr double kWorkForOneListed = 4'000;
  constexpr double kWorkForOneCosted = 400'000;
  constexpr double kFewestListed = 1'500;
  constexpr double kFewestCosted = 16;
  const auto within = [&](double pairs) {
    return static_cast<uint64_t>(std::min(pairs, static_cast<double>(most_listed)));
  };
  return {within(kFewestListed + (work / kWorkForOneListed)),
          within(kFewestCosted + (work / kWorkForOneCosted))};
}

Enumeration enumerate_joins(const Hypergraph& graph, SetRows rows, JoinBudget budget) {
  Enumeration all = list_joins(graph, rows, budget.listed);
  all.listed = all.pairs.size();
  const bool fits = all.pairs.size() <= std::max<uint64_t>(budget.costed, graph.size() - 1);
  return fits ? all : shortlist(all, graph.size(), rows, budget.costed);
}

Enumeration greedy_joins(const Hypergraph& graph, SetRows rows) {
  PairList pairs(graph, EnumerationMethod::Greedy);
  join_greedily(graph, rows, pairs);
  return pairs.take();
}

Enumeration joins_as_written(const Hypergraph& graph) {
  PairList pairs(graph, EnumerationMethod::AsWritten);
  // The greedy search takes the set with the fewest rows. Given this in place of rows, it prefers
  // the set with the earliest first relation, and then the earliest last one.
  const auto lateness = [](RelationSet set) {
    return static_cast<double>(first_relation(set) * kMaxGraphRelations * kMaxGraphRelations) +
           static_cast<double>(std::bit_width(set));
  };
  join_greedily(graph, lateness, pairs);
  return pairs.take();
}

}  // namespace sextant
