#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "exec/pool/executor.h"

// Runs plans that are put together by hand, over bigint tables in memory, so that a test reaches an
// operator whatever the planner would choose.

namespace sextant::exec {

using Cell = std::optional<int64_t>;
using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

// Values are `step` times a number below `distinct`; about one in ten is NULL if `nulls`.
struct ColumnShape {
  int64_t distinct = 10;
  int64_t step = 1;
  bool nulls = true;
};
Rows random_rows(size_t count, const std::vector<ColumnShape>& columns, uint32_t seed);
// The one column counts from 0.
Rows counting_rows(size_t count);
Rows sorted(Rows rows);

class MemoryFiles final : public ColumnSource {
 public:
  std::shared_ptr<Table> make_table(const Rows& rows, size_t width, size_t rows_per_file);
  DecodedColumn read(const DataFile& file, const Column& column) const override;

  size_t reads() const { return reads_; }

 private:
  std::map<uint64_t, Rows> files_;
  mutable std::atomic<size_t> reads_ = 0;
};

class PlanMaker {
 public:
  explicit PlanMaker(uint32_t batch_rows = 2048, bool spills_everything = false);

  ExprFactory& exprs() { return context_->builder.exprs(); }
  template <typename T>
  std::span<const T> list(std::initializer_list<T> items) {
    return context_->builder.arena().list(items);
  }
  ColumnId new_column(DataType type = kInt64) { return exprs().add_column({.type = type}); }
  const Expr* number(int64_t value) { return exprs().literal(Value::integer(kInt64, value)); }
  const Expr* compare(Comparison op, ColumnId a, ColumnId b) {
    return exprs().compare(op, exprs().column(a), exprs().column(b));
  }

  TableRef mention(std::shared_ptr<const Table> table);
  PlanNode* node(PhysicalOp op, std::initializer_list<const PlanNode*> inputs, ColumnSet columns);
  PlanNode* scan(const TableRef& table) { return node(TableScan{table}, {}, table.all_columns()); }
  // The numbers from 1 to `last`.
  PlanNode* series(int64_t last);
  // Ends a fragment of that many instances.
  PlanNode* motion(Motion op, const PlanNode* input, uint32_t senders);

  // The result has the root's columns in ascending order.
  QueryRequest request(const PlanNode* root);

 private:
  std::shared_ptr<PlanContext> context_;
  std::vector<Fragment> fragments_;
  uint32_t node_count_ = 0;
};

// Booleans come out as 0 and 1.
Rows run_rows(Executor& executor, QueryRequest request, QueryOutcome* outcome = nullptr);

}  // namespace sextant::exec
