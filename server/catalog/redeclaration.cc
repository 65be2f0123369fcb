#include "server/catalog/redeclaration.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "optimizer/catalog/column_changes.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/wire/catalog_message.h"
#include "statsstore/ledger/ledger.h"

namespace sextant::server {
namespace {

std::vector<std::string> dropped_partitions(const Table& before, const Table& after) {
  if (!before.partitioning) return {};
  absl::flat_hash_set<std::string_view> kept;
  if (after.partitioning) {
    for (const Partition& partition : after.partitioning->partitions) kept.insert(partition.name);
  }
  std::vector<std::string> dropped;
  for (const Partition& partition : before.partitioning->partitions) {
    if (!kept.contains(partition.name)) dropped.push_back(partition.name);
  }
  return dropped;
}

void update_referring_tables(Transaction& transaction, const Table& before, const Table& after) {
  const Snapshot catalog = transaction.catalog();
  catalog.for_each([&](const Relation& relation) {
    if (!relation.table || !std::ranges::contains(relation.table->foreign_keys, before.name,
                                                  &ForeignKey::referenced_table)) {
      return;
    }
    Table child = *relation.table;
    if (follow_referenced_columns(child, before, after))
      transaction.update_table(child,
                               [&](Table& stored) { stored.foreign_keys = child.foreign_keys; });
  });
}

}  // namespace

bool have_same_declaration(const Table& a, const Table& b) {
  const auto text_of = [](const Table& table) {
    v1::Table message;
    write_table(table, message);
    return message.SerializeAsString();
  };
  return a.provisional == b.provisional && text_of(a) == text_of(b);
}

void redeclare(const Store& store, Transaction& transaction, const Table& before, Table after,
               int64_t now) {
  const bool has_same_columns = have_same_ids(before, after);
  const bool is_rewritten = after.kind == TableKind::Owned && !has_same_columns;
  const auto stored = transaction.update_table(before, [&](Table& table) {
    if (!have_same_declaration(table, before))
      throw Error(ErrorCode::Aborted, "another request changed the table; try again");
    after.statistics = is_rewritten ? nullptr : table.statistics;
    table = std::move(after);
  });
  if (!has_same_columns ||
      !std::ranges::equal(before.columns, stored->columns, {}, &Column::name, &Column::name)) {
    update_referring_tables(transaction, before, *stored);
  }
  if (is_rewritten) return;
  const auto have_same_type = [](const Column& a, const Column& b) { return a.type == b.type; };
  follow_declaration(
      store, transaction, *stored,
      {.has_other_columns = !has_same_columns ||
                            !std::ranges::equal(before.columns, stored->columns, have_same_type),
       .dropped_parts = dropped_partitions(before, *stored),
       .now = now});
}

}  // namespace sextant::server
