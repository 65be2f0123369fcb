#pragma once

#include <cstdint>
#include <functional>

#include "statsstore/ledger/records.h"
#include "statsstore/ledger/tally.h"

// Infers from a table's successive summaries which time columns advance, meaning that new rows lie
// past the old maximum, and since when unseen rows may have been arriving. A sighting is the copy
// of a summary's time columns that is kept for this purpose.

namespace sextant {

// Compares two observations of a table, and marks in `after` which time columns advance. `whole`
// says that `after` was made from all the rows at once; otherwise some of its rows may have come
// from a backfill.
void observe_trends(const Table& table, const TableStatistics& before, TableStatistics& after,
                    bool whole);

// Keeps the summary's time columns as a sighting if it is among the most recently observed, even if
// another push has superseded it. So which sightings are kept does not depend on the order of
// arrival.
void add_sighting(Records& records, LedgerRecord::Sighting sighting,
                  const TableStatistics& summary);
void forget_sightings(Records& records, const std::function<bool(const Moment&)>& unwanted);
// Sets the trends that the sightings show.
void set_trends(const Records& records, TableStatistics& total);

// Sets `observed_at` to when the newest rows were last seen. A column's head is its maximum over
// all parts. A summary that reaches the head of no advancing time column is a backfill: pushing
// last year's partition today says nothing of the rows that have arrived since yesterday's push.
void date_by_heads(const Table& table, const Tally& tally, TableStatistics& total);

}  // namespace sextant
