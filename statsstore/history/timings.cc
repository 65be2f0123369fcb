#include "statsstore/history/timings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sextant::history {
namespace {

constexpr int kKeptTimes = 8;
constexpr int kMostClasses = 4;
constexpr int kMostTimings = 12;

void erase_records(auto& records, const auto& is_unwanted) {
  records.erase(std::remove_if(records.begin(), records.end(), is_unwanted), records.end());
}

double mean_seconds(const Timing& timing) {
  const auto& seconds = timing.seconds();
  return std::accumulate(seconds.begin(), seconds.end(), 0.0) / std::max(seconds.size(), 1);
}

// The standard deviation of the runs, as a fraction of their mean. A prior of 15% counts as one
// more run, so that one or two runs do not look exact.
double scatter(const Timing& timing) {
  constexpr double kGuess = 0.15;
  const double mean = mean_seconds(timing);
  double squares = kGuess * kGuess;
  for (const float seconds : timing.seconds()) squares += std::pow((seconds / mean) - 1, 2);
  return std::sqrt(squares / timing.seconds_size());
}

void forget_if_stale(Timing& timing) {
  if (!timing.stale()) return;
  timing.clear_seconds();
  timing.set_stale(false);
}

// How far apart two runs' estimates are, on a log scale. The distance is 1 if the cost differs by a
// factor of 2, or the filters' combined selectivity by a factor of 16.
double distance(const Situation& a, const Situation& b) {
  constexpr double kSelectivityDoublings = 4;
  return std::max<double>(
      std::abs(a.log_seconds() - b.log_seconds()),
      std::abs(a.log_selectivity() - b.log_selectivity()) / kSelectivityDoublings);
}

void notice_changes(LiteralClass& literals, const Situation& now) {
  constexpr double kRowDoublings = 0.5;
  constexpr uint64_t kRunsBetweenRechecks = 16;
  const Situation& before = literals.situation();
  const bool has_moved = before.schema() != now.schema() ||
                         std::abs(before.log_rows() - now.log_rows()) > kRowDoublings;
  if (!has_moved &&
      (before.statistics() == now.statistics() || literals.runs() < literals.recheck_after()))
    return;
  literals.mutable_situation()->set_statistics(now.statistics());
  literals.set_recheck_after(literals.runs() + kRunsBetweenRechecks);
  if (literals.baseline() != kOriginal) {
    timing_of(literals, kOriginal).set_stale(true);
    literals.set_in_doubt(true);
  }
  if (!has_moved) return;
  *literals.mutable_situation() = now;
  literals.set_recipes_used(0);
  erase_records(*literals.mutable_timings(), [&](const Timing& timing) {
    return timing.candidate() != kOriginal && timing.candidate() != literals.baseline();
  });
}

}  // namespace

bool is_timed(const Timing& timing) {
  return !timing.seconds().empty() && timing.exceeded() == 0 && !timing.failed();
}

double typical_seconds(const Timing& timing) {
  return std::max<double>(mean_seconds(timing), timing.exceeded());
}

double seconds_with_call(const Shape& shape, const Timing& timing) {
  return typical_seconds(timing) + (timing.candidate() == kOriginal ? 0 : shape.call_seconds());
}

bool clearly_beats(const Shape& shape, const Timing& challenger, const Timing& baseline) {
  constexpr double kLeastGain = 0.07;
  constexpr double kGainAtOneRun = 0.5;
  const double gain =
      1 - (seconds_with_call(shape, challenger) / seconds_with_call(shape, baseline));
  const double error =
      std::sqrt((std::pow(scatter(baseline), 2) / baseline.seconds_size()) +
                (std::pow(std::max(scatter(challenger), scatter(baseline)) * (1 - gain), 2) /
                 challenger.seconds_size()));
  if (challenger.seconds_size() == 1)
    return challenger.seconds(0) < kGainAtOneRun * std::ranges::min(baseline.seconds()) &&
           gain > kLeastGain;
  return gain > std::max(kLeastGain, error);
}

void add_time(Timing& timing, double seconds) {
  constexpr float kShortest = 1e-6F;
  constexpr float kFading = 0.98F;
  forget_if_stale(timing);
  const float time = std::max(static_cast<float>(seconds), kShortest);
  auto& times = *timing.mutable_seconds();
  // The original's first run fills the engine's caches, which the other forms then benefit from. So
  // its time is discarded if the second run is faster.
  const bool was_cold =
      timing.candidate() == kOriginal && timing.runs() == 2 && times.size() == 1 && times[0] > time;
  if (was_cold || times.size() == kKeptTimes) times.erase(times.begin());
  times.Add(time);
  timing.set_exceeded(0);
  timing.set_slowest(std::max(time, timing.slowest() * kFading));
}

void add_lower_bound(Timing& timing, double seconds) {
  const double known = typical_seconds(timing);
  if (!timing.stale() && seconds <= known) return;
  forget_if_stale(timing);
  timing.set_exceeded(static_cast<float>(std::max(known, seconds)));
  timing.set_slowest(std::max(timing.slowest(), timing.exceeded()));
}

const Timing* find_timing(const LiteralClass& literals, uint32_t candidate) {
  const auto found = std::ranges::find(literals.timings(), candidate, &Timing::candidate);
  return found != literals.timings().end() ? &*found : nullptr;
}

Timing& timing_of(LiteralClass& literals, uint32_t candidate) {
  auto& timings = *literals.mutable_timings();
  const auto found = std::ranges::find(timings, candidate, &Timing::candidate);
  if (found != timings.end()) return *found;
  if (timings.size() == kMostTimings) {
    timings.erase(std::ranges::find_if(timings, [&](const Timing& timing) {
      return timing.candidate() != kOriginal && timing.candidate() != literals.baseline();
    }));
  }
  Timing& added = *timings.Add();
  added.set_candidate(candidate);
  return added;
}

StoredCandidate candidate_numbered(const Shape& shape, uint32_t number) {
  const auto found = std::ranges::find(shape.candidates(), number, &StoredCandidate::number);
  return found != shape.candidates().end() ? *found : StoredCandidate();
}

uint32_t number_of(Shape& shape, const StoredCandidate& candidate) {
  if (candidate.outline().empty()) return kOriginal;
  for (const StoredCandidate& known : shape.candidates()) {
    if (known.outline() == candidate.outline()) return known.number();
  }
  shape.set_last_number(shape.last_number() + 1);
  (*shape.add_candidates() = candidate).set_number(shape.last_number());
  return shape.last_number();
}

void drop_unused_candidates(Shape& shape) {
  erase_records(*shape.mutable_candidates(), [&](const StoredCandidate& candidate) {
    return candidate.number() != shape.pinned() &&
           std::ranges::none_of(shape.classes(), [&](const LiteralClass& literals) {
             return find_timing(literals, candidate.number()) != nullptr;
           });
  });
}

LiteralClass& class_for(Shape& shape, const Situation& situation) {
  auto& classes = *shape.mutable_classes();
  const auto how_far = [&](const LiteralClass& each) {
    return distance(each.situation(), situation);
  };
  const auto nearest = std::ranges::min_element(classes, {}, how_far);
  const bool is_full = classes.size() == kMostClasses;
  if (nearest != classes.end() && how_far(*nearest) <= (is_full ? 2 : 1)) {
    notice_changes(*nearest, situation);
    return *nearest;
  }
  if (is_full) classes.erase(std::ranges::min_element(classes, {}, &LiteralClass::runs));
  LiteralClass& added = *classes.Add();
  *added.mutable_situation() = situation;
  added.add_timings();
  return added;
}

}  // namespace sextant::history
