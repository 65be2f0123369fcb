#include <algorithm>

#include "optimizer/build/relation_lookup.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/sql/parse/type_names.h"
#include "optimizer/sql/statements/statement_binder.h"
#include "optimizer/types/ordering.h"

namespace sextant::sql {
namespace {

std::string generated_index_name(const Table& table, std::span<const Ordinal> columns) {
  const std::string stem =
      absl::StrCat(table.name.name, "_", table.columns[columns.front()].name, "_idx");
  const std::string base = stem.size() < kMaxNameBytes / 2 ? stem : "idx";
  std::string name = base;
  for (int n = 1; std::ranges::contains(table.indexes, name, &Index::name); ++n)
    name = absl::StrCat(base, n);
  return name;
}

}  // namespace

Statement StatementBinder::operator()(const ast::CreateTable& create) {
  CreateTable bound{.if_not_exists = create.if_not_exists};
  Table& table = bound.table;
  table.name = new_name(create.name);
  if (const Relation existing = occupant(create.name)) {
    if (!create.if_not_exists) fail_exists(create.name, existing);
    return Skipped{absl::StrCat("\"", display_name(existing.name()), "\" already exists")};
  }
  table.kind = create.foreign ? TableKind::Foreign : TableKind::Owned;
  check_location(create.location);
  table.location = create.location;
  for (const ast::ColumnDefinition& definition : create.columns) {
    table.columns.push_back(column(definition, table.kind));
    if (definition.identity) table.columns.back().next_identity = create.next_identity.value_or(1);
  }
  if (create.query != nullptr) {
    if (create.foreign)
      source_.fail(create.query->at, "a foreign table cannot be filled by a query");
    Rows rows = binder_.query(*create.query);
    name_columns(rows, create.query_columns);
    state_.rows.materialize(rows);
    for (const auto& [name, expr] : rows.outputs)
      table.columns.push_back({std::string(name), expr->type});
    bound.rows = finish(std::move(rows));
  }
  validate(table);

  // A foreign key may refer to a key that is written after it.
  for (const bool references : {false, true}) {
    for (const ast::Constraint& constraint : create.constraints) {
      if ((constraint.kind == ast::Constraint::Kind::ForeignKey) == references)
        apply(table, constraint);
    }
  }
  apply(table, create.distribution);
  apply(table, create.statistics);
  for (const auto& [expr, direction, nulls_first] : create.sort_order) {
    const auto* name = expr->as<ast::ColumnRef>();
    if (name == nullptr || name->path.size() != 1)
      source_.fail(expr->at, "a table is sorted by plain columns");
    table.sort_order.push_back({ordinal(table, name->path.front()), direction, nulls_first});
  }
  partition(table, create);
  validate(table);
  add_implied(table);
  return bound;
}

Column StatementBinder::column(const ast::ColumnDefinition& definition, TableKind kind) {
  const ast::TypeName& type = *definition.type;
  Column column{.name = std::string(definition.name.text),
                .type = kind == TableKind::Owned ? binder_.known_type(type) : type.type,
                .not_null = definition.not_null || definition.identity,
                .identity = definition.identity,
                .padded = type.padded && kind == TableKind::Foreign};
  if (column.type == kOpaque) {
    column.engine_type = type.text;
    context_.warn(absl::StrCat("column \"", column.name, "\" is opaque, since its type ", type.text,
                               " is unknown", type_hint(type.text)));
  }
  // The user did not choose the scale of a bare numeric, so values must not be rounded to it.
  column.inferred = kind == TableKind::Owned && type.any_scale;
  if (kind == TableKind::Owned) set_default(column, definition.default_value);
  return column;
}

void StatementBinder::set_default(Column& column, const ast::ColumnDefault& value) {
  if (value.expr != nullptr) typed_default(source_, *value.expr, column);
  column.default_sql = source_.to_store(value.text);
}

void StatementBinder::apply(Table& table, const ast::Constraint& constraint) {
  using Kind = ast::Constraint::Kind;
  if (constraint.kind == Kind::Check) {
    // The engine that holds a foreign table does its own checking.
    if (table.kind == TableKind::Owned && constraint.enforced)
      source_.unsupported(constraint.at, "CHECK on an owned table");
    return;
  }
  if (constraint.kind == Kind::ForeignKey) {
    table.foreign_keys.push_back(foreign_key(table, constraint));
    return;
  }
  std::string name(constraint.name.text);
  if (std::ranges::contains(table.indexes, name, &Index::name)) {
    if (constraint.if_not_exists) return;
    source_.fail(constraint.name.at, absl::StrCat("index \"", name, "\" already exists"),
                 ErrorCode::AlreadyExists);
  }
  const std::vector<Ordinal> columns = ordinals(table, constraint.columns);
  if (constraint.kind != Kind::Index) {
    table.keys.push_back({columns, constraint.kind == Kind::PrimaryKey, constraint.enforced});
  } else if (name.empty()) {
    name = generated_index_name(table, columns);
  }
  if (!name.empty() && constraint.enforced) table.indexes.push_back({name, columns});
  source_.locating(constraint.at, [&] { validate(table); });
}

ForeignKey StatementBinder::foreign_key(const Table& table, const ast::Constraint& constraint) {
  const ast::Path name = constraint.referenced_table;
  const bool to_itself = new_name(name) == table.name;
  const Table& parent = to_itself ? table : *table_named(name);
  std::vector<Ordinal> referenced = ordinals(parent, constraint.referenced_columns);
  if (referenced.empty()) {
    const auto primary = std::ranges::find_if(parent.keys, &UniqueKey::primary);
    if (primary == parent.keys.end()) {
      source_.fail(name.front().at, absl::StrCat("\"", display_name(parent.name),
                                                 "\" has no primary key; name the columns"));
    }
    referenced = primary->columns;
  }
  // Writes to owned tables do not check references, so a foreign key from or to one cannot be
  // relied on.
  ForeignKey key{.columns = ordinals(table, constraint.columns),
                 .referenced_table = parent.name,
                 .enforced = constraint.enforced && table.kind == TableKind::Foreign &&
                             parent.kind == TableKind::Foreign};
  if (constraint.enforced && !key.enforced)
    context_.warn(
        "a foreign key from or to an owned table is not enforced, and informs estimates alone");
  if (referenced.size() != key.columns.size()) {
    source_.fail(constraint.at, absl::StrCat("a foreign key on ", key.columns.size(),
                                             " columns refers to ", referenced.size()));
  }
  for (size_t i = 0; i < referenced.size(); ++i) {
    const Column& from = table.columns[key.columns[i]];
    const Column& to = parent.columns[referenced[i]];
    if (!common_type(from.type, to.type)) {
      source_.fail(constraint.columns[i].at,
                   absl::StrCat("column \"", from.name, "\" is ", from.type.name(),
                                ", but refers to ", to.type.name()));
    }
    key.referenced_columns.push_back(to.name);
  }
  return key;
}

void StatementBinder::apply(Table& table, const ast::Distribution& distribution) {
  table.distribution = {distribution.kind, ordinals(table, distribution.columns),
                        distribution.segments, std::string(distribution.hash_family)};
}

void StatementBinder::apply(Table& table, const ast::CollectStatistics& collect) {
  StatisticsPolicy policy{.columns = ordinals(table, collect.columns), .samples = collect.samples};
  for (const ast::Names group : collect.groups) policy.groups.push_back(ordinals(table, group));
  if (collect.every) {
    Int128 age = 0;
    try {
      age = length_in_micros(Value::parse(kInterval, *collect.every).as_interval());
    } catch (const Error& error) {
      source_.fail(collect.every_at, error.what());
    }
    if (age <= 0) source_.fail(collect.every_at, "EVERY needs a positive interval");
    policy.max_age = static_cast<int64_t>(std::min<Int128>(age, INT64_MAX));
  }
  table.statistics_policy = std::move(policy);
}

}  // namespace sextant::sql
