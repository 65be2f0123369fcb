#include "optimizer/wire/facts_message.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/value_message.h"

namespace sextant {
namespace {

void write_relied_on(const TableFacts& facts, v1::Table& out) {
  const Table& table = *facts.table;
  // A plan relies on whatever layout the table declares. Few tables declare one, so the default is
  // left out.
  if (table.partitioning || !table.sort_order.empty() ||
      table.distribution.kind != DistributionKind::Random) {
    write_layout(table, out);
  }
  write_name(table.name, *out.mutable_name());
  for (const Ordinal ordinal : facts.columns) {
    v1::Table::Column& column = *out.add_columns();
    write_column(table.columns[ordinal], column);
    column.set_not_null(std::ranges::contains(facts.not_null, ordinal));
    column.clear_default_sql();
  }
  for (const UniqueKey* key : facts.keys) {
    v1::Table::Key& message = *out.add_keys();
    for (const Ordinal ordinal : key->columns) message.add_columns(table.columns[ordinal].name);
    message.set_primary(key == facts.grouping_key);
  }
  for (const ForeignKey* key : facts.foreign_keys)
    write_foreign_key(table, *key, *out.add_foreign_keys());
}

}  // namespace

void write_facts(const PlanFacts& facts, v1::Facts& out) {
  for (const TableFacts& table : facts.tables) {
    v1::Facts::TableFacts& message = *out.add_tables();
    write_relied_on(table, *message.mutable_table());
    for (const NameParts& name : table.written_names)
      message.add_written_names(absl::StrJoin(name, "."));
    message.set_has_all_columns(table.has_all_columns);
    message.set_removed(!table.is_read);
  }
  out.mutable_bare_names()->Assign(facts.bare_names.begin(), facts.bare_names.end());
  for (const NameParts& name : facts.views) out.add_views(absl::StrJoin(name, "."));
  for (const auto* list : {&facts.functions, &facts.operators}) {
    for (const FunctionFact& function : *list) out.add_functions(function.name);
  }
  for (const FunctionFact& function : facts.functions) {
    if (function.declared) out.add_declared_functions(function.name);
  }
}

}  // namespace sextant
