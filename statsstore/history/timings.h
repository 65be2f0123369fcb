#pragma once

#include "sextant/store/v1/history.pb.h"

// Reads and keeps the records of a shape. policy.h says what they are for.

namespace sextant::history {

using store::v1::LiteralClass;
using store::v1::Shape;
using store::v1::Situation;
using store::v1::Ticket;
using store::v1::Timing;
using StoredCandidate = store::v1::Candidate;

inline constexpr uint32_t kOriginal = 0;  // the number of the query as written

// Whether the candidate has measured times, and has neither failed nor since been stopped beyond
// them.
bool is_timed(const Timing& timing);
// The mean of its runs, or the least that it can take if it was stopped. 0 if nothing is known.
double typical_seconds(const Timing& timing);
// typical_seconds() plus the time of a call to Sextant, which every candidate but the original
// needs.
double seconds_with_call(const Shape& shape, const Timing& timing);
// Whether the difference is both worth having and greater than the scatter of their runs.
bool clearly_beats(const Shape& shape, const Timing& challenger, const Timing& baseline);

void add_time(Timing& timing, double seconds);
void add_lower_bound(Timing& timing, double seconds);

// Null if there is none.
const Timing* find_timing(const LiteralClass& literals, uint32_t candidate);
Timing& timing_of(LiteralClass& literals, uint32_t candidate);
// Returns the candidate with that number, or the original if the shape has none.
StoredCandidate candidate_numbered(const Shape& shape, uint32_t number);
// Adds the candidate if the shape lacks it.
uint32_t number_of(Shape& shape, const StoredCandidate& candidate);
void drop_unused_candidates(Shape& shape);

// The class that these estimates belong to, which is made if need be. If the tables have changed,
// the candidates that lost are due to be tried again.
LiteralClass& class_for(Shape& shape, const Situation& situation);

}  // namespace sextant::history
