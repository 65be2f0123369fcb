#pragma once

#include <memory>
#include <span>
#include <vector>

#include "exec/data/sorter.h"
#include "exec/operators/collector.h"
#include "exec/operators/limit.h"

namespace sextant::exec {

// Sorts collected rows lazily and in parallel. The rows are range-partitioned on the sort order,
// and each part is a morsel, sorted by the thread that reads it. With the parts A-H, I-P and Q-Z, a
// reader that stops within A-H never pays for sorting the other two.
class SortingSource : public Source {
 public:
  SortingSource(const QueryContext& context, std::shared_ptr<Chunks> input, Layout layout,
                std::vector<SortKey> order);

  size_t prepare() override;

  const QueryContext& context() const { return context_; }
  const Layout& layout() const { return layout_; }
  const RowBuffer& rows() const { return rows_; }
  // The position of the part's first row in the sorted result.
  size_t first_of(size_t part) const { return parts_.starts[part]; }
  std::span<const uint32_t> sort_part(size_t part);

 private:
  // Whether rows that differ in the leading column may be in different parts.
  virtual bool may_split() const { return true; }

  const QueryContext& context_;
  std::shared_ptr<Chunks> input_;
  Layout layout_;
  std::vector<SortKey> order_;
  RowBuffer rows_;
  std::vector<SortColumn> keys_;
  SortParts parts_;
  Reservation reservation_;
};

}  // namespace sextant::exec
