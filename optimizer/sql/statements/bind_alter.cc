#include <algorithm>

#include "optimizer/build/relation_lookup.h"
#include "optimizer/catalog/column_changes.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/sql/statements/statement_binder.h"

namespace sextant::sql {

Statement StatementBinder::operator()(const ast::AlterTable& alter) {
  if (alter.if_exists && !find(alter.name)) {
    return Skipped{absl::StrCat("there is no table \"", dotted(identifiers(alter.name)), "\"")};
  }
  const std::shared_ptr<const Table> before = table_named(alter.name);
  Binder::From from = binder_.scan(before, alter.name.back());
  const TableRef source = from.scope.ranges.front().source;
  Block block = binder_.open_block(std::move(from), nullptr, {"USING"});
  TableDraft draft{.table = *before, .old_rows = block};
  for (Ordinal i = 0; i < before->columns.size(); ++i)
    draft.values.push_back(context_.builder.exprs().column(source.column(i)));

  Table& table = draft.table;
  for (const ast::Alteration& alteration : alter.alterations) {
    std::visit(
        [&](const auto& change) {
          if constexpr (requires { apply(draft, change); }) {
            apply(draft, change);
          } else {
            apply(table, change);
          }
        },
        alteration);
  }
  validate(table);
  add_implied(table);

  AlterTable bound{before, table};
  if (table.kind == TableKind::Owned && !have_same_ids(*before, table)) {
    block.draft.supply(columns_of(draft.values));
    Rows rows{.plan = block.draft.plan()};
    for (Ordinal i = 0; i < table.columns.size(); ++i)
      rows.outputs.push_back(
          {context_.builder.arena().copy_text(table.columns[i].name), draft.values[i]});
    bound.rows = finish(std::move(rows));
  }
  return bound;
}

void StatementBinder::apply(TableDraft& draft, const ast::AddColumn& add) {
  Table& table = draft.table;
  const ast::Name& name = add.column.name;
  if (std::ranges::any_of(table.columns,
                          [&](const Column& each) { return matches(name, each.name); })) {
    const std::string notice = absl::StrCat("column \"", name.text, "\" already exists");
    if (!add.if_not_exists) source_.fail(name.at, notice, ErrorCode::AlreadyExists);
    context_.warn(notice);
    return;
  }
  Column& added = table.columns.emplace_back(column(add.column, table.kind));
  added.id = ++table.last_column_id;
  draft.values.push_back(table.kind == TableKind::Owned ? default_value(added) : nullptr);
  for (const ast::Constraint& constraint : add.constraints) apply(table, constraint);
}

void StatementBinder::apply(TableDraft& draft, const ast::DropColumn& drop) {
  const auto is_named = [&](const Column& each) { return matches(drop.column, each.name); };
  if (drop.if_exists && std::ranges::none_of(draft.table.columns, is_named)) {
    context_.warn(absl::StrCat("there is no column \"", drop.column.text, "\""));
    return;
  }
  const Ordinal place = ordinal(draft.table, drop.column);
  source_.locating(drop.column.at, [&] { drop_column(draft.table, place); });
  draft.values.erase(draft.values.begin() + place);
}

void StatementBinder::apply(TableDraft& draft, const ast::SetType& change) {
  Table& table = draft.table;
  const Ordinal place = ordinal(table, change.column);
  Column& altered = table.columns[place];
  Column retyped = column({.name = change.column, .type = change.type}, table.kind);
  retyped.name = altered.name;
  retyped.not_null = altered.not_null;
  retyped.identity = altered.identity;
  retyped.next_identity = altered.next_identity;
  retyped.default_sql = altered.default_sql;
  // Data files and statistics identify a column by its id, so a new id discards the old values.
  const bool keeps_id =
      change.conversion == nullptr &&
      (table.kind == TableKind::Owned ? altered.type == retyped.type
                                      : keeps_statistics(altered.type, retyped.type));
  retyped.id = keeps_id ? altered.id : ++table.last_column_id;
  if (table.kind == TableKind::Owned) {
    const Expr*& value = draft.values[place];
    if (change.conversion != nullptr) value = binder_.bind(*change.conversion, draft.old_rows);
    value = stored_value(value, retyped, change.column.at);
    // Fail if the column's default does not fit the new type.
    source_.locating(change.column.at, [&] { default_value(retyped); });
  }
  if (retyped.type != altered.type)
    source_.locating(change.column.at, [&] { prepare_type_change(table, place); });
  altered = std::move(retyped);
}

void StatementBinder::apply(Table& table, const ast::RenameColumn& rename) {
  const Ordinal place = ordinal(table, rename.column);
  if (std::ranges::contains(table.columns, rename.new_name.text, &Column::name)) {
    source_.fail(rename.new_name.at,
                 absl::StrCat("column \"", rename.new_name.text, "\" already exists"),
                 ErrorCode::AlreadyExists);
  }
  rename_column(table, place, std::string(rename.new_name.text));
}

void StatementBinder::apply(Table& table, const ast::SetLocation& change) {
  if (table.kind == TableKind::Owned)
    source_.fail(change.at, "only a foreign table has a LOCATION");
  check_location(change.location);
  table.location = change.location;
}

void StatementBinder::apply(Table& table, const ast::SetNotNull& change) {
  const Ordinal place = ordinal(table, change.column);
  const auto holds_column = [&](const UniqueKey& key) {
    return key.primary && key.enforced && std::ranges::contains(key.columns, place);
  };
  if (!change.not_null && std::ranges::any_of(table.keys, holds_column)) {
    source_.fail(change.column.at, "a column of the primary key cannot hold NULL");
  }
  table.columns[place].not_null = change.not_null;
}

void StatementBinder::apply(Table& table, const ast::SetDefault& change) {
  Column& column = table.columns[ordinal(table, change.column)];
  if (table.kind == TableKind::Owned) set_default(column, change.value);
}

}  // namespace sextant::sql
