#pragma once

#include <vector>

#include "statsstore/ledger/ledger.h"
#include "statsstore/ledger/part_tree.h"

// Format 1 kept all of a table's parts in the `ledger` record, each with one summary. A ledger in
// that format is read as it is, and is upgraded by its first change.

namespace sextant {

bool has_format_1(const LedgerRecord& ledger);

std::optional<RowReport> report_of_format_1(const LedgerRecord& ledger,
                                            const TableStatistics& total);
std::vector<PartEntry> parts_of_format_1(const LedgerRecord& ledger);

// Converts the ledger to the current format, by replaying each old part as pushes.
void upgrade_format_1(Records& records, PartTree& tree);

}  // namespace sextant
