#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "optimizer/ir/expr_factory.h"
#include "optimizer/ir/operators.h"
#include "sextant/v1/planner.pb.h"

namespace sextant {

// Adds columns and expressions to a plan's lists when they are first mentioned, and gives their
// positions there.
class ScalarWriter {
 public:
  using Positions = google::protobuf::RepeatedField<uint32_t>;

  ScalarWriter(const ExprFactory& exprs, v1::PlanResponse& plan);

  uint32_t column(ColumnId column);
  uint32_t expr(const Expr* expr);
  std::string native_sql(const NativeCall& call) const;

  void write(const ColumnSet& columns, Positions* out);
  void write(ColumnList columns, Positions* out);
  void write(ExprList exprs, Positions* out);
  void write(SortKey key, v1::SortKey* out);
  void write(Order order, google::protobuf::RepeatedPtrField<v1::SortKey>* out);

 private:
  const ExprFactory& exprs_;
  v1::PlanResponse& plan_;
  std::vector<uint32_t> column_positions_;
  absl::flat_hash_map<const Expr*, uint32_t> expr_positions_;
};

}  // namespace sextant
