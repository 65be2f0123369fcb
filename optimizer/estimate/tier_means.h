#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace sextant {

// Witnesses with about as many rows are taken to be alike: there is a tier for each doubling.
inline constexpr size_t kTiers = 24;
// How many observations in a tier weigh as much as what the tier below it shows.
inline constexpr double kPriorWeight = 3;

inline size_t tier_of(float rows) {
  return std::min<size_t>(kTiers - 1, std::bit_width(static_cast<uint64_t>(std::max(rows, 0.F))));
}

// A mean for each tier, which leans on the tier below where it has little of its own.
class TierMeans {
 public:
  void add(size_t tier, double sum, double count) {
    sums_[tier] += sum;
    counts_[tier] += count;
  }
  std::array<double, kTiers> means(double prior, size_t first_tier = 0) const {
    std::array<double, kTiers> means{};
    means.fill(prior);
    for (size_t tier = first_tier; tier < kTiers; ++tier) {
      prior = means[tier] = (sums_[tier] + (kPriorWeight * prior)) / (counts_[tier] + kPriorWeight);
    }
    return means;
  }

 private:
  std::array<double, kTiers> sums_{};
  std::array<double, kTiers> counts_{};
};

}  // namespace sextant
