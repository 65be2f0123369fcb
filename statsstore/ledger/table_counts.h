#pragma once

#include "statsstore/ledger/part_tree.h"

namespace sextant {

// The counts of a whole table. One that precedes every other push stands for rows outside any
// partition, to which the parts add. Any other sets the table's rows, with those appended since,
// until a part is revised: nobody knows whether the count had seen that change.
class TableCounts {
 public:
  TableCounts(LedgerRecord& ledger, PartTree& parts) : ledger_(ledger), parts_(parts) {}

  // Gives false if later pushes cover it.
  bool add(const PushedCount& count);
  // Notes any other push that tells of rows, even a late one.
  void note_push(const Moment& moment);
  void note_added_rows(const Moment& moment, double rows);
  void forget_before(const Moment& moment);
  void redate(Redating redating);

  // The count to which the parts add. Null if there is none.
  const PushedCount* base() const;
  // The count that overrides them. Null if there is none.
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
