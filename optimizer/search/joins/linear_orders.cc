#include "optimizer/search/joins/linear_orders.h"

namespace sextant {
namespace {

using RankedSets = std::vector<std::pair<double, RelationSet>>;

void keep_best_sets(RankedSets& sets, size_t count) {
  const auto last = sets.begin() + static_cast<std::ptrdiff_t>(std::min(count, sets.size()));
  std::ranges::partial_sort(sets, last);
  sets.erase(last, sets.end());
}

// A beam search for chains of joins. It grows sets by one relation at a time, and keeps the `width`
// sets of each size that have the fewest intermediate rows.
class Chains {
 public:
  Chains(const Hypergraph& graph, SetRows rows, RelationSet within, size_t width) {
    RankedSets level;
    for (RelationSet rest = within; rest != 0; rest &= rest - 1) {
      previous_[level.emplace_back(0, rest & -rest).second] = 0;
    }
    while (!level.empty()) {
      kept_.insert(kept_.end(), level.begin(), level.end());
      // The cheapest come first, so the first way to a set is its best.
      for (const auto& [cost, set] : std::exchange(level, {})) {
        for (RelationSet rest = graph.neighbourhood(set, ~within); rest != 0; rest &= rest - 1) {
          const RelationSet larger = set | (rest & -rest);
          if (graph.can_join(set, rest & -rest) && previous_.try_emplace(larger, set).second) {
            level.emplace_back(cost + rows(larger), larger);
          }
        }
      }
      keep_best_sets(level, width);
    }
  }

  // The sets that the beam kept, each with the total intermediate rows of its chain.
  const RankedSets& kept() const { return kept_; }

  // Appends the set's relations to `order`, from the last joined to the first. Returns false if the
  // search did not reach the set.
  bool add_backwards(RelationSet set, std::vector<size_t>& order) const {
    if (!previous_.contains(set)) return false;
    for (; set != 0; set = previous_.at(set))
      order.push_back(first_relation(set ^ previous_.at(set)));
    return true;
  }

 private:
  absl::flat_hash_map<RelationSet, RelationSet> previous_;
  RankedSets kept_;
};

}  // namespace

std::vector<std::vector<size_t>> linear_orders(const Hypergraph& graph, SetRows rows, size_t width,
                                               size_t wanted) {
  const Chains chains(graph, rows, graph.all(), width);
  // One order is the best chain of all the relations. Each other order is a cheap shorter chain,
  // followed by a second chain of the remaining relations, which allows a bushy tree.
  RankedSets firsts;
  for (const auto& [cost, set] : chains.kept()) {
    const RelationSet rest = graph.all() & ~set;
    if (std::popcount(rest) > 2 && std::popcount(set) > 2 && graph.is_connected(rest)) {
      firsts.emplace_back(cost + rows(rest), set);
    }
  }
  keep_best_sets(firsts, wanted - 1);

  std::vector<std::vector<size_t>> orders;
  if (std::vector<size_t> order; chains.add_backwards(graph.all(), order)) orders.push_back(order);
  for (const auto& [cost, first] : firsts) {
    const RelationSet rest = graph.all() & ~first;
    std::vector<size_t> order;
    chains.add_backwards(first, order);
    if (Chains(graph, rows, rest, (width / 4) + 1).add_backwards(rest, order))
      orders.push_back(order);
  }
  return orders;
}

}  // namespace sextant
