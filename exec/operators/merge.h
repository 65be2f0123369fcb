#pragma once

#include <memory>

#include "exec/operators/collector.h"
#include "exec/operators/limit.h"

namespace sextant::exec {

// The working memory that sorting needs for each row, in addition to the row itself.
inline constexpr size_t kSortingBytes = 28;

// Returns a source that merges sorted lists of rows, as one morsel. Rows that tie come in the order
// of their lists. `runs` need not be filled until the source is prepared.
std::shared_ptr<Source> merge_runs(const QueryContext& context,
                                   std::shared_ptr<const ChunkLists> runs, Layout layout,
                                   Order order, RowRange kept = {});

// External merge sort. Adds the steps that write sorted runs, each as large as fits in memory, and
// returns a source that merges them.
std::shared_ptr<Source> sort_on_disk(Builder& builder, const PlanNode& node,
                                     const std::shared_ptr<Chunks>& rows, const Layout& layout,
                                     Order order, RowRange kept = {});

}  // namespace sextant::exec
