#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <tuple>

#include "statsstore/history/policy.h"

namespace sextant::history {
namespace {

constexpr double kShortestCap = 0.005;  // seconds; timers are no more precise than this
constexpr double kTrialCap = 1.3;       // as a multiple of the baseline's time

// The mean time of a run, less any debt that trials have run up. Otherwise time lost in one trial
// would raise the mean, and with it the allowance for the next.
double mean_run(const Shape& shape) {
  return std::max(shape.used_seconds() + std::min(shape.balance(), 0.0F), 0.0) /
         static_cast<double>(std::max<uint64_t>(shape.runs(), 1));
}

double allowance(const Shape& shape) { return shape.balance() + (kAdvanceRuns * mean_run(shape)); }

// The smallest cap that makes a trial worthwhile, as a multiple of the baseline's time. A cap below
// 1 can reveal only a much faster candidate, and wastes the run on any other. So it is allowed only
// for the first few candidates.
double least_trial_cap(const LiteralClass& literals) {
  constexpr int kFewTimings = 3;
  constexpr double kTight = 0.7;
  constexpr double kAmple = 1.2;
  return literals.timings_size() <= kFewTimings && literals.recipes_used() != kAllRecipes ? kTight
                                                                                          : kAmple;
}

// A candidate's claim to the next trial, strongest first. Unmade stands for a candidate that has
// yet to be planned.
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
  // A candidate that lost may since have become faster without any sign of it, so each is retried
  // now and then. The original is retried soonest, above all if it lost narrowly.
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

// Whether the baseline may look faster only because it got easier literals. Say the original has
// taken 100 ms twice, while the baseline alternates between 50 ms and 100 ms. The baseline's quick
// runs may be on literals that the original has never had, and on which it would take only 8 ms.
bool may_owe_gain_to_literals(const Timing& baseline, const Timing& original) {
  constexpr int kEnoughRuns = 6;
  constexpr double kWide = 1.5;
  constexpr double kAsSlow = 0.8;
  if (baseline.candidate() == kOriginal || !is_timed(original) ||
      original.seconds_size() >= kEnoughRuns)
    return false;
  // Look only for a quick run after the slowest one. Times that have only risen suggest changed
  // data rather than varied literals, and notice_drift() handles that.
  const auto slowest = std::ranges::max_element(baseline.seconds());
  return *slowest > kWide * *std::min_element(slowest, baseline.seconds().end()) &&
         *slowest > kAsSlow * typical_seconds(original);
}

// Any form but the original needs a call to Sextant on each run. So a query that runs as written
// gets no trials unless it takes more than twice as long as that call.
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

  // Any form may be hopelessly slow, so the original and the others take turns, under a cap that
  // grows eightfold in each round. The others divide one cap among them. Whichever finishes, the
  // total is at most 3.3 times the original's own time.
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

  // Advises on a class that has no baseline yet. The original runs under a cap of ten times the
  // estimate for Sextant's plan. Few queries reach that cap, and those that do have much to gain
  // from trying other candidates.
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
    // The original must have run twice before any trial, since its first run may have had cold
    // caches.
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

  // Runs the baseline. Unless it is the original, it has a cap, set so high that it is reached only
  // if the baseline has become slower than the original was.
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
