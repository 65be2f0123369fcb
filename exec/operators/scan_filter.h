#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "exec/cache/cached_column.h"
#include "exec/operators/builder.h"

namespace sextant::exec {

// A test that passes the rows whose value in `column` has an order code in `range`.
struct RangeTest {
  size_t column = 0;
  CodeRange range;
  bool passes_nulls = false;

  bool passes_none(const ValueSummary& values) const {
    return !range.overlaps(values.range) && !(passes_nulls && values.has_nulls);
  }
  bool passes_all(const ValueSummary& values) const {
    return range.contains(values.range) && (passes_nulls || !values.has_nulls);
  }
};

// Applies a scan's predicates, runtime filters and top-k bound, for one thread. It measures the
// time and selectivity of each test, and runs the tests in order of cost per row dropped. In `WHERE
// note LIKE '%late%' AND day = DATE '2024-01-01'`, the cheap and selective test of `day` soon runs
// first. An optional test, such as a runtime filter, is suspended for a while if it drops few rows.
class ScanFilter {
 public:
  using Pinned = std::span<const PinnedColumn>;

  ScanFilter(QueryContext& context, const TableScan& scan, const Layout& layout);

  // Whether the minimum and maximum values of the block that contains `row` allow a match. Without
  // a row, it tests those of the whole file. Only skipping_columns() need be pinned.
  bool may_match(Pinned columns, std::optional<size_t> row) const;
  const Positions& skipping_columns() const { return skipping_columns_; }

  // Returns those of `rows` that pass. `batch` holds the rows of `columns` from `first_row` on, and
  // must lie within one block.
  Selection select(Pinned columns, size_t first_row, const Batch& batch, Selection rows);

 private:
  // The slice of a file's rows that one call of select() filters.
  struct Slice {
    Pinned columns;
    size_t first_row;
    const Batch& batch;
    uint32_t* out;
  };
  enum class Duty : uint8_t {
    Required,
    Optional,
    // The test can fail or is volatile, so it must not see a row that a test before it in the plan
    // would drop.
    Last,
  };
  struct Test {
    std::move_only_function<Selection(const Slice&, Selection)> apply;
    Duty duty = Duty::Required;
    double rows_in = 0;
    double rows_out = 0;
    double nanos = 0;
    size_t skipped_until = 0;  // the test is suspended until `windows_` reaches this
  };

  void add_conjuncts(QueryContext& context, ExprList conjuncts, const Layout& layout);
  void add_runtime_filter(const RuntimeFilter& filter, size_t column);
  static Selection apply_range(const RangeTest& test, const Slice& slice, Selection rows);
  RangeTest bound_test() const;
  Selection measure(Test& test, const Slice& slice, Selection rows) const;
  void reorder();

  // Ranges that every row of the result must lie in. They are used to skip files and blocks.
  std::vector<RangeTest> ranges_;
  Positions skipping_columns_;
  const TopKBound* bound_ = nullptr;
  SortKey bound_key_;
  size_t bound_column_ = 0;
  std::vector<Test> tests_;
  size_t windows_ = 0;
  std::vector<uint32_t> selected_;
};

}  // namespace sextant::exec
