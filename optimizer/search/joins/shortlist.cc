#include "optimizer/search/joins/shortlist.h"

#include <numeric>

namespace sextant {
namespace {

class Shortlister {
 public:
  Shortlister(const Enumeration& all, size_t relations, SetRows rows)
      : all_(all), relations_(relations), sets_(all.sets.size()), kept_(all.pairs.size()) {
    for (size_t i = 0; i < sets_.size(); ++i) {
      if (i < relations) {
        sets_[i].inside = 0;
      } else {
        sets_[i].rows = rows(all.sets[i]);
      }
    }
    for (uint32_t i = 0; i < all.pairs.size(); ++i) {
      const auto [a, b, joined] = all.pairs[i];
      const double cost = sets_[a].inside + sets_[b].inside + sets_[joined].rows;
      if (cost < sets_[joined].inside)
        std::tie(sets_[joined].inside, sets_[joined].made_by) = std::pair(cost, i);
    }
    sets_[all.pairs.back().joined].outside = 0;
    for (uint32_t i = all.pairs.size(); i-- > 0;) {
      const auto [a, b, joined] = all.pairs[i];
      const double above = sets_[joined].outside + sets_[joined].rows;
      offer_use(sets_[a], above + sets_[b].inside, i);
      offer_use(sets_[b], above + sets_[a].inside, i);
    }
  }

  Enumeration keep(uint64_t budget) {
    std::vector<std::pair<double, uint32_t>> ranked;
    ranked.reserve(all_.pairs.size());
    for (uint32_t i = 0; i < all_.pairs.size(); ++i) {
      const auto [a, b, joined] = all_.pairs[i];
      if (sets_[joined].outside == kEndless) continue;
      ranked.emplace_back(
          sets_[joined].outside + sets_[joined].rows + sets_[a].inside + sets_[b].inside, i);
    }
    const auto last =
        ranked.begin() + static_cast<std::ptrdiff_t>(std::min<uint64_t>(budget, ranked.size()));
    std::ranges::nth_element(ranked, last);
    std::sort(ranked.begin(), last);

    Set& whole = sets_[all_.pairs.back().joined];
    whole.is_used = true;
    add(whole.made_by);
    for (auto next = ranked.begin(); next != last && count_ < budget; ++next) add(next->second);
    return renumbered();
  }

 private:
  static constexpr double kEndless = std::numeric_limits<double>::infinity();

  // `inside` is the fewest intermediate rows with which the set can be made, and `made_by` is the
  // last pair of that subtree. `outside` is the fewest intermediate rows with which the other
  // relations can then be joined to it, and `used_by` is the first pair that does so. Their sum is
  // the intermediate rows of the best complete tree that has the set.
  struct Set {
    double rows = 0;
    double inside = kEndless;
    double outside = kEndless;
    uint32_t made_by = 0;
    uint32_t used_by = 0;
    bool is_made = false;
    bool is_used = false;
  };

  static void offer_use(Set& set, double outside, uint32_t pair) {
    if (outside >= set.outside) return;
    set.outside = outside;
    set.used_by = pair;
  }

  // Keeps the pair, and whatever else it needs to be part of a complete tree: the best ways to make
  // its inputs and to use its result.
  void add(uint32_t pair) {
    if (kept_[pair]) return;
    kept_[pair] = true;
    ++count_;
    const auto [a, b, joined] = all_.pairs[pair];
    sets_[joined].is_made = sets_[a].is_used = sets_[b].is_used = true;
    for (const uint32_t input : {a, b}) {
      if (input >= relations_ && !sets_[input].is_made) add(sets_[input].made_by);
    }
    if (!sets_[joined].is_used) add(sets_[joined].used_by);
  }

  Enumeration renumbered() const {
    Enumeration result{.method = std::max(all_.method, EnumerationMethod::Shortlisted),
                       .listed = all_.listed};
    std::vector<uint32_t> numbers(sets_.size());
    for (size_t i = 0; i < sets_.size(); ++i) {
      numbers[i] = result.sets.size();
      if (sets_[i].is_used) result.sets.push_back(all_.sets[i]);
    }
    for (size_t i = 0; i < kept_.size(); ++i) {
      const auto [a, b, joined] = all_.pairs[i];
      if (kept_[i]) result.pairs.push_back({numbers[a], numbers[b], numbers[joined]});
    }
    return result;
  }

  const Enumeration& all_;
  size_t relations_;
  std::vector<Set> sets_;
  std::vector<bool> kept_;
  uint64_t count_ = 0;
};

}  // namespace

Enumeration shortlist(const Enumeration& all, size_t relations, SetRows rows, uint64_t budget) {
  return Shortlister(all, relations, rows).keep(budget);
}

}  // namespace sextant
