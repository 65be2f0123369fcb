#include "exec/storage/tables/row_order.h"

#include <algorithm>

#include "exec/data/batch_views.h"
#include "exec/storage/tables/repeats.h"
#include "exec/storage/tables/steps.h"

namespace sextant {
namespace {

constexpr size_t kMaxFoundOrderColumns = 3;

bool allows(OrderedColumn order, Steps steps) {
  const bool goes_back = order.direction == Direction::Ascending ? steps.falls : steps.rises;
  return !goes_back && !(order.nulls_first ? steps.enters_null : steps.leaves_null);
}

OrderedColumn order_of_steps(Ordinal column, Steps steps) {
  const bool has_nulls = steps.leaves_null || steps.enters_null;
  return {.column = column,
          .direction = steps.falls ? Direction::Descending : Direction::Ascending,
          .nulls_first = has_nulls ? steps.leaves_null : steps.falls};
}

RowOrder holding_prefix(const TableWrite& write, const Table& table, FileSpan files,
                        const RowOrder& order) {
  RowOrder prefix;
  std::vector<Ordinal> columns;
  for (const OrderedColumn next : order) {
    columns.push_back(next.column);
    if (!allows(next, find_steps(write, table, files, columns))) break;
    prefix.push_back(next);
  }
  return prefix;
}

std::vector<Ordinal> candidate_columns(const Table& table) {
  std::vector<Ordinal> candidates;
  std::vector<bool> listed(table.columns.size());
  const auto add = [&](Ordinal column) {
    if (!listed[column] && table.columns[column].type != kOpaque) candidates.push_back(column);
    listed[column] = true;
  };
  for (const UniqueKey& key : table.keys) std::ranges::for_each(key.columns, add);
  for (const Index& index : table.indexes) std::ranges::for_each(index.columns, add);
  for (Ordinal column = 0; column < table.columns.size(); ++column) add(column);
  return candidates;
}

// Whether at least a quarter of the first file's rows equal the row before. Clustering is of no use
// in a column where nearly every run is a single row.
bool has_runs(const TableWrite& write, const Table& table, Ordinal column) {
  const FileRows file = write.read(*table.files.front(), table, {&column, 1});
  std::vector<uint8_t> same(file.rows().size);
  exec::compare_neighbours(file.rows().columns, same.size(), same.data());
  return std::count(same.begin() + 1, same.end(), 1) * 4 >= std::ssize(same);
}

}  // namespace

RowOrder find_row_order(TableWrite& write, const Table& table) {
  RowOrder order = holding_prefix(write, table, table.files, table.sort_order);
  if (!order.empty()) return order;

  // Build the order greedily: add a column that is sorted wherever the columns so far tie. A column
  // that is constant within those ties adds nothing, and is dropped.
  std::vector<Ordinal> candidates = candidate_columns(table);
  std::vector<Ordinal> columns;
  for (size_t i = 0; i < candidates.size();) {
    columns.push_back(candidates[i]);
    const Steps steps = find_steps(write, table, table.files, columns);
    if (!steps.is_sorted()) {
      columns.pop_back();
      ++i;
      continue;
    }
    candidates.erase(candidates.begin() + static_cast<ptrdiff_t>(i));
    if (!steps.moves()) {
      columns.pop_back();
      continue;
    }
    order.push_back(order_of_steps(columns.back(), steps));
    if (!steps.stays || order.size() == kMaxFoundOrderColumns) break;
    i = 0;
  }
  if (!order.empty()) return order;

  for (const Ordinal column : candidates) {
    if (has_runs(write, table, column) && is_clustered(write, table, table.files, column)) {
      return {{.column = column, .direction = Direction::Clustered}};
    }
  }
  return {};
}

RowOrder row_order_after_append(TableWrite& write, const Table& table, FileSpan fresh) {
  if (fresh.size() == table.files.size()) return find_row_order(write, table);
  const RowOrder& order = table.row_order;
  if (order.empty()) return {};
  if (order.front().direction == Direction::Clustered) {
    return is_clustered(write, table, fresh, order.front().column) ? order : RowOrder();
  }
  return holding_prefix(write, table, std::span(table.files).last(fresh.size() + 1), order);
}

}  // namespace sextant
