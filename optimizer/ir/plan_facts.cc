#include "optimizer/ir/plan_facts.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "optimizer/ir/physical_tools.h"

namespace sextant {

PlanFacts facts_of(const PlanBuilder& builder, const PhysicalPlan& plan) {
  ColumnSet in_plan;
  ColumnSet scanned;
  for (const Fragment& fragment : plan.fragments) {
    for_each_node(fragment, [&](const PlanNode* node) {
      in_plan |= node->columns;
      scanned |= columns_introduced(node->op);
    });
  }

  PlanFacts facts = builder.facts().recorded();
  absl::flat_hash_map<const Table*, TableFacts*> by_table;
  for (TableFacts& table : facts.tables) by_table[table.table] = &table;
  for (const TableRef& scan : builder.facts().scans()) {
    TableFacts& table = *by_table.at(scan.table);
    table.is_read |= scanned.intersects(scan.all_columns());
    for (const ColumnId column : scan.all_columns()) {
      if (table.has_all_columns || in_plan.contains(column) ||
          builder.exprs().is_referenced(column))
        table.columns.push_back(scan.ordinal(column));
    }
  }

  for (TableFacts& table : facts.tables) {
    std::ranges::sort(table.columns);
    table.columns.erase(std::ranges::unique(table.columns).begin(), table.columns.end());
    const auto is_unused = [&](Ordinal ordinal) {
      return !std::ranges::binary_search(table.columns, ordinal);
    };
    std::erase_if(table.not_null, is_unused);
    std::erase_if(table.keys, [&](const UniqueKey* key) {
      return std::ranges::any_of(key->columns, is_unused);
    });
  }
  return facts;
}

}  // namespace sextant
