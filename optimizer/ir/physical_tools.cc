#include "optimizer/ir/physical_tools.h"

#include "optimizer/ir/operator_tools.h"
#include "optimizer/types/overloaded.h"

namespace sextant {
namespace {

ColumnSet results_of(const auto& producers) {
  ColumnSet columns;
  for (const auto& producer : producers) columns.insert(producer.column);
  return columns;
}

ColumnSet index_prefix(const TableRef& source, const Index& index, size_t count) {
  ColumnSet columns;
  for (size_t i = 0; i < count; ++i) columns.insert(source.column(index.columns[i]));
  return columns;
}

void visit_within_fragment(const PlanNode* node, absl::FunctionRef<void(const PlanNode*)> visit) {
  visit(node);
  if (node->as<Motion>() != nullptr) return;
  for (const PlanNode* input : node->inputs) visit_within_fragment(input, visit);
}

}  // namespace

ColumnSet columns_named(const PhysicalOp& op) {
  return std::visit(
      Overloaded{
          [](const TableScan& scan) {
            return columns_of(scan.filters) | results_of(scan.runtime_filters);
          },
          [](const IndexScan& scan) {
            if (scan.index->columns.empty())
              return columns_of(scan.filters) | columns_of(scan.expressions);
            const bool has_range = scan.lower.value != nullptr || scan.upper.value != nullptr;
            return columns_of(scan.filters) |
                   index_prefix(scan.source, *scan.index, scan.equal.size() + (has_range ? 1 : 0));
          },
          [](const PhysicalJoin& join) {
            ColumnSet columns = columns_of(join.residual);
            for (const JoinKey& key : join.keys) columns |= key.left->columns | key.right->columns;
            if (join.test != nullptr) columns |= join.test->columns;
            return columns;
          },
          [](const LookupJoin& join) {
            ColumnSet columns =
                columns_of(join.probe) | columns_of(join.filters) | columns_of(join.residual);
            columns |= index_prefix(join.source, *join.index, join.probe.size());
            for (const AggregateCall& call : join.calls) columns |= columns_read(call);
            return columns;
          },
          [](const PhysicalAggregate& aggregate) { return columns_read(aggregate.aggregate); },
          [](const Sort& sort) { return columns_of(sort.order); },
          [](const TopK& top_k) { return columns_read(top_k.limit); },
          [](const Motion& motion) { return columns_of(motion.keys) | columns_of(motion.merge); },
          [](const Spool&) { return ColumnSet{}; },
          [](const auto& shared_with_logical) {
            return columns_read(LogicalOp(shared_with_logical));
          },
      },
      op);
}

ColumnSet columns_introduced(const PhysicalOp& op) {
  return std::visit(
      Overloaded{
          [](const TableScan& scan) { return scan.source.all_columns(); },
          [](const IndexScan& scan) { return scan.source.all_columns(); },
          [](const Values& values) { return ColumnSet(values.columns); },
          [](const Series& series) { return ColumnSet{series.column}; },
          [](const TableFunction& function) { return ColumnSet(function.columns); },
          [](const CteScan& scan) { return ColumnSet(scan.columns); },
          [](const UnionAll& union_all) { return ColumnSet(union_all.columns); },
          [](const Recursion& recursion) { return ColumnSet(recursion.rows.columns); },
          [](const WorkScan& scan) { return ColumnSet(scan.columns); },
          [](const Project& project) { return results_of(project.computed); },
          [](const Window& window) { return results_of(window.calls); },
          [](const PhysicalJoin& join) {
            return join.kind == JoinKind::Mark ? ColumnSet{join.mark} : ColumnSet{};
          },
          [](const LookupJoin& join) { return join.source.all_columns() | results_of(join.calls); },
          [](const PhysicalAggregate& op) {
            ColumnSet columns =
                results_of(op.aggregate.calls) | ColumnSet(op.aggregate.key_outputs);
            if (!op.aggregate.grouping_sets.empty()) columns.insert(op.aggregate.set_index);
            return columns;
          },
          [](const auto&) { return ColumnSet{}; },
      },
      op);
}

void for_each_node(const Fragment& fragment, absl::FunctionRef<void(const PlanNode*)> visit) {
  visit_within_fragment(fragment.root, visit);
}

}  // namespace sextant
