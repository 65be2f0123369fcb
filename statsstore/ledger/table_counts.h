#pragma once

#include "statsstore/ledger/part_tree.h"

namespace sextant {

// Pushes that give only the row count of the whole table. A count that precedes every other kind of
// push is the base: it stands for rows outside any part, and the parts' rows add to it. A later
// count overrides that sum, and only rows appended after it are added. It lapses when a part is
// replaced, recounted or dropped, since it is not known whether the count already reflected that
// change.
class TableCounts {
 public:
  TableCounts(LedgerRecord& ledger, PartTree& parts) : ledger_(ledger), parts_(parts) {}

  // Returns false if later pushes have already superseded the count.
  bool add(const PushedCount& count);
  // Must be called for every other kind of push that reports rows, even a late one, because the
  // earliest of them decides which counts are a base.
  void note_push(const Moment& moment);
  void note_added_rows(const Moment& moment, double rows);
  void forget_before(const Moment& moment);
  void redate(Redating redating);

  // The count to which the parts add. Null if there is none.
  const PushedCount* base() const;
  // The count that overrides the sum of the parts. Null if there is none.
  const PushedCount* current() const;
  double rows() const;

 private:
  bool is_base(const PushedCount& count) const;
  void forget_covered();
  void sum_added_rows();

  LedgerRecord& ledger_;
  PartTree& parts_;
};

}  // namespace sextant
