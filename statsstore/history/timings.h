#pragma once

#include "sextant/store/v1/history.pb.h"

// Reads and updates the measured times of a shape's candidates. policy.h says how they are used.
//
// A shape's runs are grouped into classes (LiteralClass) by their estimates (Situation), and each
// class has its own timings and baseline. So `status = 'failed'`, which selects few rows, may run
// another plan than `status = 'done'`, which selects most.

namespace sextant::history {

using store::v1::LiteralClass;
using store::v1::Shape;
using store::v1::Situation;
using store::v1::Ticket;
using store::v1::Timing;
using StoredCandidate = store::v1::Candidate;

inline constexpr uint32_t kOriginal = 0;  // the number of the query as written

// Whether the candidate's measured times can be trusted: it has some, it has not failed, and no
// later run was stopped after taking longer than their mean.
bool is_timed(const Timing& timing);
// The mean time of the candidate's runs, or the lower bound from a stopped run if that is greater.
// Returns 0 if nothing is known.
double typical_seconds(const Timing& timing);
// typical_seconds() plus the time of a call to Sextant, which every candidate but the original
// needs.
double seconds_with_call(const Shape& shape, const Timing& timing);
// Whether the challenger's gain over the baseline is both worth having and greater than the scatter
// of their runs.
bool clearly_beats(const Shape& shape, const Timing& challenger, const Timing& baseline);

void add_time(Timing& timing, double seconds);
void add_lower_bound(Timing& timing, double seconds);

// Returns null if the class has no timing for the candidate.
const Timing* find_timing(const LiteralClass& literals, uint32_t candidate);
Timing& timing_of(LiteralClass& literals, uint32_t candidate);
// Returns the candidate with that number, or the original if the shape has none.
StoredCandidate candidate_numbered(const Shape& shape, uint32_t number);
// Returns the candidate's number, adding the candidate to the shape if it is new.
uint32_t number_of(Shape& shape, const StoredCandidate& candidate);
void drop_unused_candidates(Shape& shape);

// Returns the class that these estimates belong to, creating it if need be. If the tables have
// changed, the candidates that lost become due for another trial.
LiteralClass& class_for(Shape& shape, const Situation& situation);

}  // namespace sextant::history
