#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "optimizer/emit/chosen_tree.h"
#include "optimizer/emit/substrait/expr_writer.h"
#include "optimizer/ir/plan_context.h"

namespace sextant::substrait {

enum class Consumer : uint8_t { Standard, DataFusion };

// Turns one chosen tree into a plan.
//
// DataFusion identifies a field by a name that it derives from the field's expression, and confuses
// or rejects two fields with the same name. So for DataFusion, each scan's fields and each constant
// get unique names. The expressions that are built from them then have distinct names too.
class PlanWriter {
 public:
  PlanWriter(PlanContext& context, const ChosenTree& tree, Consumer consumer);

  v1::Plan write() &&;

 private:
  // A written relation.
  struct Rel {
    v1::Rel message;
    v1::RelCommon* common = nullptr;  // within the message
    std::vector<ColumnId> fields;
    Order order;  // the order that the rows are known to have
  };

  // The aggregate or window calls of one node, as the consumer has them.
  struct Measures {
    std::vector<Assignment> before;  // the arguments that have to be fields
    std::vector<AggregateCall> calls;
    std::vector<Assignment> after;  // the results that are computed from those of the calls
  };

  // relations.cc. Each `write` gives at least the wanted columns of the node.
  Rel write(const LogicalNode* node, const ColumnSet& wanted);
  Rel write_input(const LogicalNode* node, const ColumnSet& wanted, size_t index = 0);
  Rel write(const LogicalNode* node, const Filter& op, const ColumnSet& wanted);
  Rel write(const LogicalNode* node, const Project& op, const ColumnSet& wanted);
  Rel write(const LogicalNode* node, const Limit& op, const ColumnSet& wanted);
  Rel write(const LogicalNode* node, const UnionAll& op, const ColumnSet& wanted);
  static Rel write(const LogicalNode* node, const Series& op, const ColumnSet& wanted);
  static Rel write(const LogicalNode* node, const TableFunction& op, const ColumnSet& wanted);
  static Rel write(const LogicalNode* node, const Recursion& op, const ColumnSet& wanted);
  static Rel write(const LogicalNode* node, const WorkScan& op, const ColumnSet& wanted);
  Rel numbered_rows(const LogicalNode* limit, int64_t count, int64_t offset,
                    const ColumnSet& wanted);
  template <typename Body>
  Rel over(Rel input, Body* (v1::Rel::*kind)(), auto fill);
  Rel filtered(Rel input, ExprList conditions);
  Rel extended(Rel input, std::span<const Assignment> computed);
  Rel sorted(Rel input, Order order);
  static Rel united(std::vector<Rel> inputs, std::vector<ColumnId> fields);
  static void emit(Rel& rel, std::vector<ColumnId> fields);
  static void estimate(Rel& rel, double rows);
  const Expr* uniquely_named(const Expr* constant);
  const Expr* made_nullable(const Expr* value);
  const Expr* as_field(const Expr* expr, std::vector<Assignment>& computed);
  ColumnId fresh_column(DataType type) { return exprs_.add_column({.type = type}); }
  bool for_datafusion() const { return consumer_ == Consumer::DataFusion; }

  // leaves.cc
  Rel write(const LogicalNode* node, const Scan& op, const ColumnSet& wanted);
  Rel write(const LogicalNode* node, const Values& op, const ColumnSet& wanted);
  Rel write(const LogicalNode* node, const CteScan& op, const ColumnSet& wanted);
  void name_table(const Table& table, v1::ReadRel::NamedTable& out) const;
  Rel renamed_apart(Rel scan, const Table& table);
  Rel virtual_table(const Values& rows);

  // joins.cc
  Rel write(const LogicalNode* node, const Join& op, const ColumnSet& wanted);
  Rel marked(Rel left, Rel right, const Join& op);
  ExprVector keyed_by_fields(Rel& left, Rel& right, ExprList conditions);
  Rel joined(v1::JoinRel::JoinType type, Rel left, Rel right, ExprList conditions);

  // aggregates.cc
  Rel write(const LogicalNode* node, const Aggregate& op, const ColumnSet& wanted);
  void add_measure(const AggregateCall& call, Measures& measures, bool takes_filter);
  const Expr* measured(AggregateCall call, Measures& measures);
  Rel without_dependencies(Rel input);
  Rel grouped(Rel input, const Aggregate& op, const ColumnSet& keys,
              std::span<const AggregateCall> calls, ColumnId set_field);
  const Expr* index_of_set(const Aggregate& op, const ColumnSet& keys, ColumnId absent_keys);
  Rel with_empty_set(Rel groups, const Aggregate& op, const Expr*& set_index, Measures& measures);

  // windows.cc
  Rel write(const LogicalNode* node, const Window& op, const ColumnSet& wanted);
  void write_frame(const Frame& frame, Order order, v1::WindowFunction& out);
  void write_bound(FrameBound bound, FrameUnit unit, v1::WindowFunction::Bound& out);

  PlanContext& context_;
  PlanBuilder& builder_;
  ExprFactory& exprs_;
  const ChosenTree& tree_;
  Consumer consumer_;
  v1::Plan plan_;
  std::unique_ptr<ExprWriter> writer_;

  // Each CTE's position among the plan's relations, and its fields.
  absl::flat_hash_map<uint32_t, std::pair<int, std::vector<ColumnId>>> subtrees_;
  absl::flat_hash_map<const Table*, int> scans_;
  int32_t last_tag_ = 0;
};

// Makes a relation of the given `kind` over `input`, with the input's fields and row estimate.
// `fill` completes the relation's message, and may write expressions over the input's fields.
template <typename Body>
PlanWriter::Rel PlanWriter::over(Rel input, Body* (v1::Rel::*kind)(), auto fill) {
  Rel rel{.fields = std::move(input.fields), .order = input.order};
  Body& body = *(rel.message.*kind)();
  rel.common = body.mutable_common();
  if (input.common != nullptr) *rel.common->mutable_hint() = input.common->hint();
  *body.mutable_input() = std::move(input.message);
  writer_->read_from(rel.fields);
  fill(body);
  return rel;
}

}  // namespace sextant::substrait
