#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "statsstore/history/timings.h"

// Decides which form of a query to run, so that the query gets faster if it can and is never much
// slower. The policy has no clock and plans nothing; docs/reference/history.md describes it for
// users.
//
// Say a query takes 100 ms as written. Its trials may lose 200 ms, plus 2.5 ms for each run. The
// third run tries a candidate under a cap of 130 ms. If the cap stops the candidate, the original
// runs after it, and about 70 ms remain to try another, which has to be far faster to finish. If
// instead the candidate finishes in 30 ms, it becomes the baseline, and a part of what it saves
// pays for trials of the others.

namespace sextant::history {

// The time that a shape may lose to trials: kAdvanceRuns times its mean run, plus kShareOfUsed of
// the time that it has used, plus kShareOfSaved of the time that it has saved.
inline constexpr double kAdvanceRuns = 2;
inline constexpr double kShareOfUsed = 0.025;
inline constexpr double kShareOfSaved = 0.25;

// A recipe is one way to plan a candidate, such as "no nested loops". This value of
// LiteralClass::recipes_used says that all of them have been tried.
inline constexpr uint32_t kAllRecipes = UINT32_MAX;

// One form for the client to run, with its time limit. See RunAdvice.Step in planner.proto.
struct Step {
  size_t form = 0;  // in the ticket's list
  double cap_seconds = 0;
  double least_cap_seconds = 0;
};

// Plans a candidate that the class does not have yet, trying its unused recipes in order, and
// advances its `recipes_used`.
using NextCandidate = absl::FunctionRef<std::optional<StoredCandidate>(LiteralClass& literals)>;

// Returns the steps that the caller should try in order, until one finishes. `ticket` arrives with
// its situation set, and gets its purpose, forms and recipes. `caps` says that the caller can stop
// a query. If it cannot and there is no baseline, there are no steps, and estimated cost has to
// decide. `shape` is changed, so it must be a copy.
std::vector<Step> advise(Shape& shape, bool caps, NextCandidate next, Ticket& ticket);

// How many times the client may run the shape as written without calling Sextant, because no trial
// would be due. It is 0 unless the query is so quick that the calls would slow it noticeably.
uint32_t unasked_runs(const Shape& shape);
// If one of those runs takes longer than this, the client should call Sextant again.
double unasked_seconds(const Shape& shape);

enum class Outcome : uint8_t { Finished, Stopped, Failed };

struct Attempt {
  size_t form = 0;  // in the ticket's list
  Outcome outcome = Outcome::Finished;
  double seconds = 0;
};

struct Lesson {
  double saved_seconds = 0;  // negative for a loss
  bool adopted = false;      // one of Sextant's forms has become the baseline
  bool reverted = false;     // such a baseline has lost to the original, or has failed
};

Lesson learn(Shape& shape, const Ticket& ticket, std::span<const Attempt> attempts,
             double overhead_seconds);

// Explains to a user why the candidate is chosen, or why not.
std::string verdict_on(const Shape& shape, const LiteralClass& literals, const Timing& timing);

}  // namespace sextant::history
