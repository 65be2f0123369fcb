#pragma once

#include <cstdint>

#include "optimizer/catalog/statistics.h"
#include "sextant/store/v1/statistics.pb.h"

// A Moment orders pushes, by observation time and then by arrival. A Tally holds the row counts and
// moments of some pushes, so that they can be added up without reading any summary.

namespace sextant {

using Moment = store::v1::LedgerMoment;
using Tally = store::v1::LedgerTally;
using PushedCount = store::v1::LedgerCount;

Moment make_moment(int64_t at, uint64_t number);
inline bool has_happened(const Moment& moment) { return moment.number() != 0; }
// An unset moment, for which has_happened() is false, precedes every other.
bool precedes(const Moment& a, const Moment& b);

// These return the tally of a single push.
Tally tally_of_summary(const Table& table, const TableStatistics& summary, const Moment& moment);
Tally tally_of_count(const PushedCount& count);
Tally tally_of_drop(const Moment& moment);

// The order in which tallies are added makes no difference.
void add_tally(Tally& sum, const Tally& more);

// Moves the moments that lie past `horizon` back to `target`.
struct Redating {
  int64_t horizon = 0;
  int64_t target = 0;

  bool moves(const Moment& moment) const { return has_happened(moment) && moment.at() > horizon; }
  void apply(Moment& moment) const;
  void apply(Tally& tally) const;
};

// Throws FailedPrecondition, for a push that is dated between old ones that have been merged.
[[noreturn]] void refuse_as_too_old(const Table& table);

}  // namespace sextant
