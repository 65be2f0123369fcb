#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <tuple>

#include "statsstore/history/policy.h"

namespace sextant::history {
namespace {

constexpr double kShortestCap = 0.005;  // a timer is no more exact
constexpr double kTrialCap = 1.3;       // of the baseline's time

// Without what trials have lost, or a loss would pay for the next.
double mean_run(const Shape& shape) {
  return std::max(shape.used_seconds() + std::min(shape.balance(), 0.0F), 0.0) /
         static_cast<double>(std::max<uint64_t>(shape.runs(), 1));
}

double allowance(const Shape& shape) { return shape.balance() + (kAdvanceRuns * mean_run(shape)); }

// Of the baseline's time. A tight cap finds only a large gain, and wastes a run on any other
// candidate, so it is for the first few alone.
double least_trial_cap(const LiteralClass& literals) {
  constexpr int kFewTimings = 3;
  constexpr double kTight = 0.7;
  constexpr double kAmple = 1.2;
  return literals.timings_size() <= kFewTimings && literals.recipes_used() != kAllRecipes ? kTight
                                                                                          : kAmple;
}

// The order in which candidates get their trials.
enum class Claim : uint8_t { Promising, Untried, Unmade, Stale, Undecided, Old, None };

Claim claim_of(const Shape& shape, const LiteralClass& literals, const Timing& timing, double cap) {
  constexpr double kPromising = 0.95;
  constexpr double kNear = 1.1;
  constexpr double kRoomToFinish = 1.2;
  if (timing.failed() || timing.candidate() == literals.baseline()) return Claim::None;
  const bool is_original = timing.candidate() == kOriginal;
  if (typical_seconds(timing) == 0) return Claim::Untried;
  if (timing.stale()) return is_original ? Claim::Promising : Claim::Stale;

  const double ratio = seconds_with_call(shape, timing) /
                       seconds_with_call(shape, *find_timing(literals, literals.baseline()));
  if (cap >= kRoomToFinish * typical_seconds(timing)) {
    if (ratio < kPromising && !timing.seconds().empty() && timing.fresh_runs() < 4)
      return Claim::Promising;
    if (ratio < kNear && timing.fresh_runs() < (ratio < kPromising ? 8 : 2))
      return Claim::Undecided;
  }
  // A loser may have become the faster with nothing to show it. A narrow loss is checked soonest.
  constexpr double kNarrow = 1.25;
  constexpr uint64_t kRunsAfterNarrowLoss = 16;
  constexpr uint64_t kRunsAfterLoss = 64;
  constexpr uint64_t kRunsForOthers = 256;
  const uint64_t for_original = ratio < kNarrow ? kRunsAfterNarrowLoss : kRunsAfterLoss;
  return literals.runs() - timing.last_run() >= (is_original ? for_original : kRunsForOthers)
             ? Claim::Old
             : Claim::None;
}

std::pair<Claim, uint32_t> best_claim(const Shape& shape, const LiteralClass& literals,
                                      double cap) {
  std::tuple best(Claim::None, 0.0, kOriginal);
  for (const Timing& timing : literals.timings())
    best = std::min(best, {claim_of(shape, literals, timing, cap), typical_seconds(timing),
                           timing.candidate()});
  return {std::get<0>(best), std::get<2>(best)};
}

// Say the original has taken 100 ms twice, and the baseline takes 50 ms and 100 ms by turns. Its
// quick runs may be on literals that the original has never had, and for which that would take 8
// ms.
bool may_owe_gain_to_literals(const Timing& baseline, const Timing& original) {
  constexpr int kEnoughRuns = 6;
  constexpr double kWide = 1.5;
  constexpr double kAsSlow = 0.8;
  if (baseline.candidate() == kOriginal || !is_timed(original) ||
      original.seconds_size() >= kEnoughRuns)
    return false;
  // Times that have only risen are a drift, which the baseline's next run will show.
  const auto slowest = std::ranges::max_element(baseline.seconds());
  return *slowest > kWide * *std::min_element(slowest, baseline.seconds().end()) &&
         *slowest > kAsSlow * typical_seconds(original);
}

// A form has to save more than its call takes.
bool is_worth_trials(const Shape& shape, const Timing& baseline) {
  return baseline.candidate() != kOriginal || typical_seconds(baseline) > 2 * shape.call_seconds();
}

class Adviser {
 public:
  Adviser(Shape& shape, NextCandidate next, Ticket& ticket)
      : shape_(shape),
        literals_(class_for(shape, ticket.situation())),
        next_(next),
        ticket_(ticket) {
    ticket_.add_forms();
  }

  std::vector<Step> advise(bool caps) {
    ticket_.set_purpose(caps ? Ticket::PURPOSE_CAPPED : Ticket::PURPOSE_UNCAPPED);
    if (shape_.has_pinned()) {
      add(shape_.pinned());
    } else if (!caps) {
      if (literals_.has_baseline()) add(literals_.baseline());
    } else if (!literals_.has_baseline()) {
      add_first_sight();
    } else {
      add_trial();
      add_baseline();
    }
    ticket_.set_recipes_used(literals_.recipes_used());
    return std::move(steps_);
  }

 private:
  void add(uint32_t candidate, double cap = 0, double least_cap = 0) {
    auto& forms = *ticket_.mutable_forms();
    const size_t form =
        std::ranges::find(forms, candidate, &StoredCandidate::number) - forms.begin();
    if (std::cmp_equal(form, forms.size())) *forms.Add() = candidate_numbered(shape_, candidate);
    steps_.push_back({form, cap, least_cap});
  }

  // Any form may be hopeless, so the original and the others take turns under caps that grow
  // eightfold. The others share theirs. However it ends, that takes at most 3.3 times as long as
  // the query as written.
  void add_turns(std::span<const uint32_t> others, bool original_first, double cap,
                 double least_cap) {
    constexpr double kGrowth = 8;
    constexpr double kLongestCap = 6 * 60 * 60;
    while (cap < kLongestCap) {
      if (original_first) add(kOriginal, cap, least_cap);
      for (const uint32_t other : others)
        add(other, cap / static_cast<double>(others.size()), original_first ? 0 : least_cap);
      if (!original_first) add(kOriginal, cap);
      cap *= kGrowth;
    }
    add(kOriginal);
  }

  std::optional<uint32_t> new_candidate() {
    if (literals_.recipes_used() == kAllRecipes) return {};
    const std::optional<StoredCandidate> made = next_(literals_);
    return made ? std::optional(number_of(shape_, *made)) : std::nullopt;
  }

  // The cap is so far above what is expected of Sextant's form that few queries reach it, and those
  // that do have much to gain.
  void add_first_sight() {
    constexpr double kTimesExpected = 10;
    constexpr double kLeastCap = 0.25;
    constexpr size_t kRescuers = 2;
    std::vector<std::pair<double, uint32_t>> known;
    for (const Timing& timing : literals_.timings()) {
      if (timing.candidate() != kOriginal && !timing.failed())
        known.emplace_back(timing.exceeded(), timing.candidate());
    }
    for (auto untried = std::ranges::count(known | std::views::keys, 0.0);
         std::cmp_less(untried, kRescuers); ++untried) {
      const std::optional<uint32_t> made = new_candidate();
      if (!made) break;
      known.emplace_back(0, timing_of(literals_, *made).candidate());
    }
    std::ranges::sort(known);
    const auto rescuers =
        known | std::views::values | std::views::take(kRescuers) | std::ranges::to<std::vector>();
    const double expected = std::exp2(ticket_.situation().log_seconds());
    const bool original_first = literals_.timings(0).exceeded() == 0;
    if (rescuers.empty()) {
      add(kOriginal);
    } else {
      add_turns(rescuers, original_first, std::max(kLeastCap, kTimesExpected * expected),
                original_first ? expected : 0);
    }
  }

  void add_trial() {
    const Timing& baseline = *find_timing(literals_, literals_.baseline());
    // The first run of all may have been a cold one.
    if (!is_timed(baseline) || !is_worth_trials(shape_, baseline) ||
        (baseline.candidate() == kOriginal && baseline.runs() < 2))
      return;
    const double seconds = typical_seconds(baseline);
    double cap = kTrialCap * seconds;
    std::optional<uint32_t> challenger;
    if (literals_.in_doubt() && baseline.candidate() != kOriginal) {
      challenger = kOriginal;
    } else if (may_owe_gain_to_literals(baseline, literals_.timings(0))) {
      challenger = kOriginal;
      cap = 2 * std::max(baseline.slowest(), literals_.timings(0).slowest());
    } else {
      cap = std::min(cap, allowance(shape_));
      if (cap < least_trial_cap(literals_) * seconds) return;
      const auto [claim, claimant] = best_claim(shape_, literals_, cap);
      if (claim > Claim::Unmade) challenger = new_candidate();
      if (!challenger && claim != Claim::None) challenger = claimant;
    }
    if (!challenger) return;
    ticket_.set_purpose(Ticket::PURPOSE_TRIAL);
    add(*challenger, std::max(cap, kShortestCap));
  }

  // The cap is reached only if the baseline has become slower than the original was.
  void add_baseline() {
    constexpr double kTimesSlowest = 3;
    constexpr double kLeastCap = 0.05;
    if (literals_.baseline() == kOriginal) {
      add(kOriginal);
      return;
    }
    const Timing& baseline = *find_timing(literals_, literals_.baseline());
    const double cap = std::max({kLeastCap, kTimesSlowest * baseline.slowest(),
                                 kTrialCap * literals_.timings(0).slowest()});
    add_turns(std::array{baseline.candidate()}, false, cap, 2 * typical_seconds(baseline));
  }

  Shape& shape_;
  LiteralClass& literals_;
  NextCandidate next_;
  Ticket& ticket_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> advise(Shape& shape, bool caps, NextCandidate next, Ticket& ticket) {
  return Adviser(shape, next, ticket).advise(caps);
}

double unasked_seconds(const Shape& shape) {
  constexpr double kCallsInRun = 50;
  return kCallsInRun * shape.call_seconds();
}

uint32_t unasked_runs(const Shape& shape) {
  constexpr double kMostRuns = 100;
  if (shape.pinned() != kOriginal || shape.runs() < 2 || mean_run(shape) >= unasked_seconds(shape))
    return 0;
  double runs = kMostRuns;
  for (const LiteralClass& literals : shape.classes()) {
    if (shape.has_pinned()) break;
    if (!literals.has_baseline() || literals.baseline() != kOriginal) return 0;
    const Timing& original = literals.timings(0);
    const double seconds = typical_seconds(original);
    if (!is_worth_trials(shape, original) ||
        (literals.recipes_used() == kAllRecipes &&
         best_claim(shape, literals, kTrialCap * seconds).first == Claim::None))
      continue;
    runs = std::min(runs, ((least_trial_cap(literals) * seconds) - allowance(shape)) /
                              (kShareOfUsed * mean_run(shape)));
  }
  return runs > 0 ? static_cast<uint32_t>(std::ceil(runs)) : 0;
}

}  // namespace sextant::history
