#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "statsstore/history/timings.h"

// Which form of a query to run, so that it gets faster if it can and is never much slower. The
// policy has no clock and plans nothing; docs/reference/history.md describes it for users.
//
// Say a query takes 100 ms as written. Its trials may lose 200 ms, and 2.5 ms more for each run.
// The third run tries a candidate under a cap of 130 ms. If that is stopped, the original runs
// after it, and 70 ms are left for one that may be far faster. If it finishes in 30 ms it becomes
// the baseline, and a part of what it saves pays for trials of the other candidates.

namespace sextant::history {

// Trials may lose this many runs' time in advance, and then these fractions of the time that the
// shape uses and saves.
inline constexpr double kAdvanceRuns = 2;
inline constexpr double kShareOfUsed = 0.025;
inline constexpr double kShareOfSaved = 0.25;

// In LiteralClass::recipes_used.
inline constexpr uint32_t kAllRecipes = UINT32_MAX;

struct Step {
  size_t form = 0;  // in the ticket's list
  double cap_seconds = 0;
  double least_cap_seconds = 0;
};

// Makes a candidate that the class lacks, from the recipes that it has not used, and counts those.
using NextCandidate = absl::FunctionRef<std::optional<StoredCandidate>(LiteralClass& literals)>;

// Fills in the purpose, forms and recipes of a ticket that has its situation. Gives no steps if the
// caller cannot cap and there is no baseline, so that cost has to decide. `shape` is a copy.
std::vector<Step> advise(Shape& shape, bool caps, NextCandidate next, Ticket& ticket);

// How often the shape may run as written before a call could be of use again. 0 unless it is so
// quick that the calls would show.
uint32_t unasked_runs(const Shape& shape);
// A run that takes longer makes a call worth its time.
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
  bool reverted = false;     // one has ceased to be, because it lost to the original or failed
};

Lesson learn(Shape& shape, const Ticket& ticket, std::span<const Attempt> attempts,
             double overhead_seconds);

// For people: why the candidate runs, or does not.
std::string verdict_on(const Shape& shape, const LiteralClass& literals, const Timing& timing);

}  // namespace sextant::history
