#pragma once

#include <memory>

#include "exec/operators/collector.h"
#include "exec/operators/limit.h"

namespace sextant::exec {

// What sorting takes for each row, beside the row.
inline constexpr size_t kSortingBytes = 28;

// Merges sorted lists, as one morsel. Rows that tie come in the order of their lists, which are
// read from `runs` only when the source is prepared.
std::shared_ptr<Source> merge_runs(const QueryContext& context,
                                   std::shared_ptr<const ChunkLists> runs, Layout layout,
                                   Order order, RowRange kept = {});

// Adds the steps that sort as many of the rows at a time as fit in memory, and merges the results.
std::shared_ptr<Source> sort_on_disk(Builder& builder, const PlanNode& node,
                                     const std::shared_ptr<Chunks>& rows, const Layout& layout,
                                     Order order, RowRange kept = {});

}  // namespace sextant::exec
