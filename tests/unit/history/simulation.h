#pragma once

#include <limits>
#include <random>
#include <vector>

#include "statsstore/history/policy.h"

namespace sextant::history {

inline constexpr double kForever = std::numeric_limits<double>::infinity();
inline constexpr double kFails = -1;

// A caller that follows the policy, on an engine whose times are given.
class Simulation {
 public:
  static constexpr double kCallSeconds = 0.001;

  struct Run {
    double seconds = 0;     // with all its attempts, and the call
    double as_written = 0;  // what the original would have taken
    size_t first = 0;       // the form that started first, as a position in `times`
    size_t finisher = 0;
    Lesson lesson;
  };

  // Each time is scaled by a log-normal factor with the deviation `noise`.
  explicit Simulation(uint64_t seed = 1, double noise = 0) : random_(seed), noise_(noise) {}

  // `times` has that of the original, and then that of each recipe's candidate. `expected` is what
  // the cost says.
  Run run(const std::vector<double>& times, double expected);
  // The time of so many runs, over their time as written.
  double ratio(int runs, const std::vector<double>& times, double expected);

  Shape shape;
  Situation tables;  // of which the fields about literals are ignored
  bool caps = true;

 private:
  double noisy(double seconds);

  std::mt19937_64 random_;
  double noise_;
};

}  // namespace sextant::history
