#pragma once

#include <cstdint>
#include <functional>

#include "statsstore/ledger/records.h"
#include "statsstore/ledger/tally.h"

// What the history of a table's summaries tells of its time columns: which of them advance, and
// since when new rows may have arrived unseen.

namespace sextant {

// Compares two observations of a table, and notes in the later which time columns advance. `whole`
// says that it was made from all the rows at once; otherwise some may have come from a backfill.
void observe_trends(const Table& table, const TableStatistics& before, TableStatistics& after,
                    bool whole);

// Keeps the time columns of the summary if it is among the latest by its moment, even if another
// has replaced it. So the sightings that are kept do not depend on the order of arrival.
void add_sighting(Records& records, LedgerRecord::Sighting sighting,
                  const TableStatistics& summary);
void forget_sightings(Records& records, const std::function<bool(const Moment&)>& unwanted);
// Sets the trends that the sightings show.
void set_trends(const Records& records, TableStatistics& total);

// Sets `observed_at` to when the newest rows were last seen. A summary that lies behind the head of
// every time column that is taken to advance is a backfill, and says nothing of what has arrived
// there since.
void date_by_heads(const Table& table, const Tally& tally, TableStatistics& total);

}  // namespace sextant
