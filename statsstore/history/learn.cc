#include <algorithm>
#include <numeric>

#include "statsstore/history/policy.h"

namespace sextant::history {
namespace {

class Learner {
 public:
  Learner(Shape& shape, const Ticket& ticket)
      : shape_(shape), ticket_(ticket), literals_(class_for(shape, ticket.situation())) {
    for (const StoredCandidate& form : ticket.forms())
      numbers_.push_back(timing_of(literals_, number_of(shape, form)).candidate());
    literals_.set_recipes_used(std::max(literals_.recipes_used(), ticket.recipes_used()));
  }

  void learn_unasked(std::span<const Attempt> attempts) {
    literals_.set_runs(literals_.runs() + attempts.size());
    original().set_runs(original().runs() + attempts.size());
    for (const Attempt& attempt : attempts) account(attempt.seconds, 0, 0);
  }

  void learn_observed(std::span<const Attempt> attempts) {
    const double before = shape_.used_seconds();
    learn_unasked(attempts);
    const double saving = (shape_.used_seconds() - before) * (1 - (1 / ticket_.estimated_gain()));
    shape_.set_estimated_saving_seconds(shape_.estimated_saving_seconds() + saving);
  }

  void learn_race(std::span<const Attempt> attempts) {
    for (const Attempt& attempt : attempts) {
      Timing& timing = timing_for(attempt);
      timing.clear_seconds();
      timing.clear_exceeded();
      timing.clear_failed();
    }
    for (const Attempt& attempt : attempts) record(attempt, 1);
    if (!literals_.has_baseline() && is_timed(original())) literals_.set_baseline(kOriginal);
    settle();
  }

  void learn_run(std::span<const Attempt> attempts, double overhead) {
    const double as_written = typical_seconds(original());
    const double usual = literals_.has_baseline() ? typical_seconds(baseline()) : 0;
    const bool needed_call = literals_.baseline() != kOriginal;
    const Attempt& last = attempts.back();
    const bool has_answer = last.outcome == Outcome::Finished;
    // If the form that finished took four times as long as usual, this run's literals were
    // expensive. A form that was stopped on them may still be quick on the usual ones, so the lower
    // bound that is recorded for it is scaled by `lightness`, here 1/4.
    const double before = has_answer ? typical_seconds(timing_for(last)) : 0;
    const double lightness = before > 0 && last.seconds > before ? before / last.seconds : 1;
    literals_.set_runs(literals_.runs() + 1);
    double total = 0;
    for (const Attempt& attempt : attempts) {
      record(attempt, lightness);
      total += attempt.seconds;
    }
    note_overhead(overhead);

    const uint32_t finisher = numbers_[last.form];
    const bool is_challenger =
        ticket_.purpose() == Ticket::PURPOSE_TRIAL && finisher != literals_.baseline();
    double lost = total - (is_challenger ? std::min(usual, last.seconds) : last.seconds);
    constexpr double kFreeOverhead = 0.0015;
    if (!needed_call) lost += std::max(overhead - kFreeOverhead, 0.0);
    const double unaided = finisher == kOriginal && has_answer
                               ? last.seconds
                               : std::max(as_written, typical_seconds(original()));
    account(total + overhead, unaided > 0 ? unaided - total - overhead : 0, lost);

    if (has_answer && literals_.has_baseline() && finisher == literals_.baseline()) notice_drift();
    if (ticket_.purpose() == Ticket::PURPOSE_UNCAPPED && !literals_.has_baseline()) return;
    const bool is_first = !literals_.has_baseline();
    settle();
    // The original may have been stopped only because it ran first, on cold caches.
    if (is_first && literals_.baseline() != kOriginal && !is_timed(original()))
      literals_.set_in_doubt(true);
  }

  Lesson lesson() const { return lesson_; }

 private:
  Timing& original() { return timing_of(literals_, kOriginal); }
  Timing& baseline() { return timing_of(literals_, literals_.baseline()); }
  Timing& timing_for(const Attempt& attempt) {
    return timing_of(literals_, numbers_[attempt.form]);
  }

  void record(const Attempt& attempt, double lightness) {
    constexpr uint32_t kMostFreshRuns = 100;
    constexpr uint64_t kRunsUntilOld = 16;
    Timing& timing = timing_for(attempt);
    if (literals_.runs() - timing.last_run() >= kRunsUntilOld &&
        timing.candidate() != literals_.baseline())
      timing.set_stale(true);
    timing.set_fresh_runs(timing.stale() ? 1 : std::min(timing.fresh_runs() + 1, kMostFreshRuns));
    timing.set_runs(timing.runs() + 1);
    timing.set_last_run(literals_.runs());
    if (timing.candidate() == kOriginal) literals_.set_in_doubt(false);
    switch (attempt.outcome) {
      case Outcome::Finished: add_time(timing, attempt.seconds); break;
      case Outcome::Stopped: add_lower_bound(timing, attempt.seconds * lightness); break;
      case Outcome::Failed: timing.set_failed(timing.candidate() != kOriginal); break;
    }
  }

  // Tracks the usual time of a call to Sextant. A call that plans a new candidate or opens a
  // connection takes longer, so the figure falls at once but rises by at most 5% a run.
  void note_overhead(double overhead) {
    constexpr double kStep = 1.05;
    const double usual = shape_.call_seconds();
    shape_.set_call_seconds(
        static_cast<float>(usual > 0 ? std::min(overhead, kStep * usual) : overhead));
  }

  void account(double used, double saved, double lost) {
    constexpr double kMostRunsInHand = 5;
    shape_.set_runs(shape_.runs() + 1);
    shape_.set_used_seconds(shape_.used_seconds() + used);
    shape_.set_saved_seconds(shape_.saved_seconds() + saved);
    lesson_.saved_seconds += saved;
    // Savings earn time for trials only if the baseline is one of Sextant's forms. While it is the
    // original, an apparent saving is just noise between runs.
    const double earned =
        (kShareOfUsed * (used - lost)) +
        (literals_.baseline() != kOriginal ? kShareOfSaved * std::max(saved, 0.0) : 0);
    const double most =
        kMostRunsInHand * shape_.used_seconds() / static_cast<double>(shape_.runs());
    shape_.set_balance(static_cast<float>(std::min(shape_.balance() + earned - lost, most)));
  }

  // If the baseline's last two runs are both much slower, or much faster, than all its earlier
  // ones, the data or the machine has changed. The other candidates' timings are then out of date.
  void notice_drift() {
    constexpr double kFar = 1.5;
    constexpr double kBeyond = 1.05;
    auto& seconds = *baseline().mutable_seconds();
    if (seconds.size() < 3) return;
    const std::span<const float> all(seconds.data(), seconds.size());
    const auto [old_least, old_most] = std::ranges::minmax(all.first(all.size() - 2));
    const auto [new_least, new_most] = std::ranges::minmax(all.last(2));
    const bool is_ours = literals_.baseline() != kOriginal;
    const bool is_slower =
        new_least > kFar * old_most ||
        (is_ours && new_least > kBeyond * std::max<double>(old_most, typical_seconds(original())));
    if (!is_slower && new_most * kFar >= old_least) return;
    seconds.erase(seconds.begin(), seconds.end() - 2);
    for (Timing& timing : *literals_.mutable_timings())
      timing.set_stale(timing.candidate() != literals_.baseline() && typical_seconds(timing) > 0);
    literals_.set_in_doubt(is_ours);
  }

  // Whether the original's quickest run beats that of `holder`, the current baseline, and its
  // slowest run is about as good. When some literals are far cheaper than others, this is a fairer
  // test than the means, which mostly reflect which literals each form happened to get.
  bool wins_at_both_ends(const Timing& original, const Timing& holder) const {
    constexpr double kTie = 1.07;
    const auto [least, most] = std::ranges::minmax(original.seconds());
    const auto [holder_least, holder_most] = std::ranges::minmax(holder.seconds());
    return least < holder_least && most < (kTie * holder_most) + shape_.call_seconds();
  }

  bool displaces(const Timing& challenger, const Timing& holder) const {
    if (holder.failed()) return true;
    if (!is_timed(holder)) return typical_seconds(challenger) < typical_seconds(holder);
    // A tie goes to the query as written.
    if (challenger.candidate() == kOriginal) {
      return seconds_with_call(shape_, challenger) < seconds_with_call(shape_, holder) ||
             wins_at_both_ends(challenger, holder);
    }
    return clearly_beats(shape_, challenger, holder);
  }

  void settle() {
    // A caller that cannot cap runs no trials, so stale timings would never be refreshed. They are
    // used as they are.
    const bool trusts_stale = ticket_.purpose() == Ticket::PURPOSE_UNCAPPED;
    const Timing* holder = literals_.has_baseline() ? &baseline() : nullptr;
    const Timing* best = nullptr;
    for (const Timing& timing : literals_.timings()) {
      if (&timing == holder || !is_timed(timing) || (timing.stale() && !trusts_stale) ||
          (holder != nullptr && !displaces(timing, *holder)))
        continue;
      if (best == nullptr || seconds_with_call(shape_, timing) < seconds_with_call(shape_, *best))
        best = &timing;
    }
    const bool was_ours = literals_.baseline() != kOriginal;
    if (best != nullptr) {
      lesson_.adopted = best->candidate() != kOriginal;
      lesson_.reverted = was_ours && (!lesson_.adopted || holder->failed());
      literals_.set_baseline(best->candidate());
    } else if (holder != nullptr && (was_ours ? holder->failed() : !is_timed(*holder))) {
      lesson_.reverted = was_ours;
      literals_.clear_baseline();
    }
  }

  Shape& shape_;
  const Ticket& ticket_;
  LiteralClass& literals_;
  std::vector<uint32_t> numbers_;  // the candidate number of each of the ticket's forms
  Lesson lesson_;
};

}  // namespace

Lesson learn(Shape& shape, const Ticket& ticket, std::span<const Attempt> attempts,
             double overhead_seconds) {
  Learner learner(shape, ticket);
  if (ticket.purpose() != Ticket::PURPOSE_OBSERVED) shape.clear_estimated_saving_seconds();
  if (ticket.purpose() == Ticket::PURPOSE_OBSERVED) {
    learner.learn_observed(attempts);
  } else if (ticket.purpose() == Ticket::PURPOSE_UNASKED) {
    learner.learn_unasked(attempts);
  } else if (ticket.purpose() == Ticket::PURPOSE_RACE) {
    learner.learn_race(attempts);
  } else {
    learner.learn_run(attempts, overhead_seconds);
  }
  drop_unused_candidates(shape);
  return learner.lesson();
}

}  // namespace sextant::history
