#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "statsstore/ledger/records.h"
#include "statsstore/ledger/tally.h"

namespace sextant {

using LogEntry = store::v1::LedgerPart::Entry;
using PartLink = store::v1::LedgerLink;

// The pushes to one part, in order of observation. Appends are stored separately so that a late
// push can be placed among them: if 50 rows appended at 2:00 arrive before the 1,000 that were
// there at 1:00, the part still ends with 1,050. When space is short, the oldest entries are
// merged. A push that falls inside a merged entry is refused unless it only adds rows.
class PartLog {
 public:
  // Loads the part's log. save() writes it back to `records` and updates `link`.
  PartLog(Records& records, PartLink& link);

  // Returns false if later pushes have already superseded the entry. `summary` is null for a count,
  // a drop, or an entry whose summary is already stored.
  bool add(LogEntry entry, const TableStatistics* summary);
  void forget_before(const Moment& moment);
  void clear();
  void redate(Redating redating);
  // Merges the two oldest summaries into one, to save space.
  void settle();
  const std::string& stamp() const { return link_.stamp(); }
  void set_stamp(std::string stamp) { link_.set_stamp(std::move(stamp)); }

  double rows_added_after(const Moment& moment) const;
  // The names of the records that hold its pushes' summaries.
  std::vector<std::string> summaries() const;

  // Returns whether the part's merged summary has changed.
  bool save();

 private:
  bool is_covered(const LogEntry& entry, size_t position) const;
  void forget_covered();
  void erase_summary(LogEntry& entry);
  void join_oldest();
  void update_sum();
  Tally tally() const;

  Records& records_;
  PartLink& link_;
  std::vector<LogEntry> entries_;
  std::vector<std::string> summed_;  // the summary records that the link's summary was merged from
  bool edited_ = false;
  bool sum_changed_ = false;
};

}  // namespace sextant
