#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace sextant {

// Witnesses with similar row counts are assumed to behave alike, so they are grouped into tiers,
// with one tier for each doubling of the count.
inline constexpr size_t kTiers = 24;
// The weight of a prior, such as the mean of the tier below, as a number of observations.
inline constexpr double kPriorWeight = 3;

inline size_t tier_of(float rows) {
  return std::min<size_t>(kTiers - 1, std::bit_width(static_cast<uint64_t>(std::max(rows, 0.F))));
}

// A smoothed mean for each tier. A tier with few observations stays close to the mean of the tier
// below. For example, a tier with one observation of 10, above a tier with a mean of 2, gets
// (10 + 3 * 2) / (1 + 3) = 4.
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
