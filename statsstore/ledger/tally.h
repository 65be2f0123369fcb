#pragma once

#include <cstdint>

#include "optimizer/catalog/statistics.h"
#include "sextant/store/v1/statistics.pb.h"

// The moments of pushes, and the sums that can be had without reading a summary.

namespace sextant {

using Moment = store::v1::LedgerMoment;
using Tally = store::v1::LedgerTally;
using PushedCount = store::v1::LedgerCount;

Moment make_moment(int64_t at, uint64_t number);
inline bool has_happened(const Moment& moment) { return moment.number() != 0; }
// A moment that has not happened precedes all that have.
bool precedes(const Moment& a, const Moment& b);

// What one push comes to.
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

// For a push that falls among others that are no longer told apart. Throws FailedPrecondition.
[[noreturn]] void refuse_as_too_old(const Table& table);

}  // namespace sextant
