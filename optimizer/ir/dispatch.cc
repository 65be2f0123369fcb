#include "optimizer/ir/dispatch.h"

#include <algorithm>

#include "optimizer/ir/physical_tools.h"

namespace sextant {
namespace {

const Expr* constant_equal_to(ColumnId column, ExprList filters) {
  for (const Expr* filter : filters) {
    if (!filter->is(Comparison::Equal)) continue;
    for (const size_t side : {0, 1}) {
      const Expr* key = filter->args[side];
      const Expr* value = filter->args[1 - side];
      if (key->column == column && is_plain(key->engine_type) && value->is_constant()) return value;
    }
  }
  return nullptr;
}

// The constants that the scan requires of the columns of the table's distribution key. The list is
// empty unless there is one for every column.
ExprVector fixed_key(const TableRef& source, ExprList filters, const IndexScan* by_index) {
  ExprVector values;
  for (const Ordinal ordinal : source.table->distribution.columns) {
    const Expr* value = constant_equal_to(source.column(ordinal), filters);
    if (by_index != nullptr && by_index->expressions.empty()) {
      const std::vector<Ordinal>& indexed = by_index->index->columns;
      const size_t position = std::ranges::find(indexed, ordinal) - indexed.begin();
      if (position < by_index->equal.size()) value = by_index->equal[position];
    }
    if (value == nullptr) return {};
    values.push_back(value);
  }
  return values;
}

}  // namespace

ExprVector dispatch_keys(const Fragment& fragment) {
  if (fragment.instances == 1) return {};
  ExprVector keys;
  bool agree = true;
  for_each_node(fragment, [&](const PlanNode* node) {
    if (node->as<Motion>() != nullptr || node->as<CteScan>() != nullptr) agree = false;
    if (!agree || !node->inputs.empty() || !is_partitioned(node->locus.kind)) return;
    ExprVector own;
    if (const auto* scan = node->as<TableScan>())
      own = fixed_key(scan->source, scan->filters, nullptr);
    if (const auto* scan = node->as<IndexScan>())
      own = fixed_key(scan->source, scan->filters, scan);
    // A table that is not hashed as the engine hashes has a Strewn locus, so its key does not tell
    // the segment.
    agree = !own.empty() && node->locus.kind == LocusKind::Hashed && (keys.empty() || keys == own);
    keys = std::move(own);
  });
  return agree ? keys : ExprVector();
}

}  // namespace sextant
