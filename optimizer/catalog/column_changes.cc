#include "optimizer/catalog/column_changes.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/catalog/definition.h"
#include "optimizer/types/error.h"

namespace sextant {
namespace {

// An index's expressions and predicate are text in the engine's SQL, which cannot be rewritten
// here.
void drop_indexes_that_mention(Table& table, Ordinal column) {
  const auto mentions = [&](const std::string& text) {
    return absl::StrContainsIgnoreCase(text, table.columns[column].name);
  };
  std::erase_if(table.indexes, [&](const Index& index) {
    return mentions(index.predicate) || std::ranges::any_of(index.expressions, mentions);
  });
}

void cut_order(std::vector<OrderedColumn>& order, Ordinal column) {
  order.erase(std::ranges::find(order, column, &OrderedColumn::column), order.end());
}

// Lowers the ordinals that follow a dropped column by one.
void renumber_after(Table& table, Ordinal gone) {
  const auto renumber = [&](Ordinal& ordinal) { ordinal -= ordinal > gone ? 1 : 0; };
  const auto renumber_all = [&](std::vector<Ordinal>& list) {
    std::ranges::for_each(list, renumber);
  };
  for (UniqueKey& key : table.keys) renumber_all(key.columns);
  for (ForeignKey& key : table.foreign_keys) renumber_all(key.columns);
  for (Index& index : table.indexes) renumber_all(index.columns);
  for (OrderedColumn& each : table.sort_order) renumber(each.column);
  for (OrderedColumn& each : table.row_order) renumber(each.column);
  std::ranges::for_each(table.statistics_policy.groups, renumber_all);
  renumber_all(table.statistics_policy.columns);
  renumber_all(table.distribution.columns);
  if (table.partitioning) renumber_all(table.partitioning->columns);
}

}  // namespace

void prepare_type_change(Table& table, Ordinal column) {
  if (table.partitioning && std::ranges::contains(table.partitioning->columns, column)) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("column \"", table.columns[column].name,
                             "\" partitions the table, so it cannot be dropped or retyped"));
  }
  drop_indexes_that_mention(table, column);
  // A new type may sort differently, as when numbers become text. An owned table keeps its declared
  // order, because its rows are sorted again.
  if (table.kind == TableKind::Foreign) cut_order(table.sort_order, column);
  cut_order(table.row_order, column);
}

void drop_column(Table& table, Ordinal column) {
  prepare_type_change(table, column);
  const auto has_it = [&](const std::vector<Ordinal>& list) {
    return std::ranges::contains(list, column);
  };
  const auto is_on_it = [&](const auto& key) { return has_it(key.columns); };
  std::erase_if(table.keys, is_on_it);
  std::erase_if(table.foreign_keys, is_on_it);
  std::erase_if(table.indexes, is_on_it);
  cut_order(table.sort_order, column);
  if (is_on_it(table.distribution)) table.distribution = {.segments = table.distribution.segments};

  StatisticsPolicy& policy = table.statistics_policy;
  std::erase_if(policy.groups, has_it);
  // An empty list would mean all the columns, whose values may have been left out on purpose.
  if (std::erase(policy.columns, column) > 0 && policy.columns.empty()) {
    policy.no_columns = true;
    policy.samples = false;
  }

  table.columns.erase(table.columns.begin() + column);
  renumber_after(table, column);
}

void rename_column(Table& table, Ordinal column, std::string name) {
  drop_indexes_that_mention(table, column);
  table.columns[column].name = std::move(name);
}

bool follow_referenced_columns(Table& child, const Table& before, const Table& after) {
  bool changed = false;
  const auto follow = [&](std::string& name) {
    const std::optional<Ordinal> old = find_column(before, name);
    const auto found =
        std::ranges::find(after.columns, old ? before.columns[*old].id : 0, &Column::id);
    if (found == after.columns.end()) return false;
    changed |= std::exchange(name, found->name) != found->name;
    return true;
  };
  std::vector<ForeignKey> kept;
  for (ForeignKey& key : child.foreign_keys) {
    // A key that refers to a column added by the same statement already uses the new name.
    const auto is_new = [&](const std::string& name) {
      return !find_column(before, name) && find_column(after, name);
    };
    const auto holds = [&](std::string& name) { return is_new(name) || follow(name); };
    if (key.referenced_table != before.name || std::ranges::all_of(key.referenced_columns, holds))
      kept.push_back(std::move(key));
  }
  changed |= kept.size() != child.foreign_keys.size();
  child.foreign_keys = std::move(kept);
  return changed;
}

}  // namespace sextant
