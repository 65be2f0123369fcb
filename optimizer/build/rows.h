#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "optimizer/build/coercion.h"
#include "optimizer/build/set_operator.h"
#include "optimizer/ir/plan_builder.h"

namespace sextant::sql {

struct Output {
  std::string_view name;
  const Expr* expr = nullptr;
};

// A query's result. The outputs are expressions over the plan, so that whoever reads them can still
// give an untyped one its type.
struct Rows {
  const LogicalNode* plan = nullptr;
  std::vector<Output> outputs;
  std::vector<SortKey> order;
};

// Operations on whole results, for SQL and Substrait alike.
class RowsBuilder {
 public:
  RowsBuilder(PlanBuilder& builder, Coercion& coercion) : builder_(builder), coercion_(coercion) {}

  // Makes each output a column of the plan, and returns those columns.
  std::vector<ColumnId> materialize(Rows& rows);
  // Like materialize(), but no two outputs share a column. That matters because a grouping set may
  // include just one of two equal outputs.
  void separate(Rows& rows);
  LogicalQuery finish(Rows rows, std::vector<Cte> ctes);

  // `cells` lists the rows one after another, each with one expression for each name.
  Rows values(std::span<const std::string_view> names, ExprVector cells, size_t row_count);
  // Makes a scan of CTE `number`. `body` must have been through materialize().
  Rows read_cte(uint32_t number, const Rows& body);
  // Copies the plan, with new column ids.
  Rows copy(const Rows& rows);

  Rows distinct(Rows rows);
  // Applies the set operation to the inputs from left to right.
  Rows combine(SetOperator op, bool all, std::vector<Rows> inputs);
  // Makes a recursive union. `step` reads the work table that `table` identifies, whose columns
  // have the given types.
  Rows recursion(ColumnId table, std::span<const DataType> types, bool distinct, Rows seed,
                 Rows step);

 private:
  void align(std::span<Rows> inputs, std::string_view place);
  Rows union_all(std::span<Rows> inputs);
  Rows filter_by(JoinKind kind, bool all, Rows left, Rows right);
  Rows filter_by_counting(SetOperator op, bool all, Rows left, Rows right);
  void number_duplicates(Rows& rows);
  ColumnId united_column(std::string_view name, ExprList operands);

  PlanBuilder& builder_;
  Coercion& coercion_;
};

}  // namespace sextant::sql
