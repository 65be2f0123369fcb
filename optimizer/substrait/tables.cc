#include <algorithm>

#include "optimizer/build/relation_lookup.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/substrait/literals.h"
#include "optimizer/substrait/reader.h"

namespace sextant::substrait {
namespace {

struct DeclaredColumn {
  std::string_view name;
  DataType type;
};

std::vector<DeclaredColumn> declared_columns(const v1::NamedStruct& schema) {
  std::vector<DeclaredColumn> columns;
  // Older DataFusion gives only the names.
  if (!schema.has_struct_()) {
    for (const std::string& name : schema.names()) columns.push_back({name});
    return columns;
  }
  int next_name = 0;
  for (const v1::Type& type : schema.struct_().types()) {
    if (next_name >= schema.names_size()) malformed("the base schema has fewer names than fields");
    columns.push_back({schema.names(next_name), read_type(type)});
    next_name += 1 + nested_name_count(type);
  }
  if (next_name != schema.names_size())
    malformed("the base schema's names do not match its fields");
  return columns;
}

std::shared_ptr<const Table> find_table(const PlanContext& context,
                                        const Repeated<std::string>& parts) {
  if (parts.empty() || parts.size() > 3) malformed("a table's name has one to three parts");
  std::vector<Identifier> name;
  for (const std::string& part : parts) name.push_back({part});
  const Relation found =
      context.catalog.find(name, context.settings.search_path, context.settings.database);
  if (!found) sql::fail_unknown_relation(context.catalog, name);
  if (!found.table) unsupported("reading the view \"", display_name(found.name()), "\"");
  return found.table;
}

// Whether the types differ at most in width, precision or scale.
bool is_same_kind(DataType a, DataType b) {
  return a.id == b.id || (a.is_integer() && b.is_integer()) || (a.is_float() && b.is_float());
}

}  // namespace

Rows Reader::direct(const v1::ReadRel& rel) {
  if (!rel.has_named_table() && !rel.has_virtual_table()) malformed("the read names no table");
  Rows rows = rel.has_named_table() ? named_table(rel) : virtual_table(rel);
  if (rel.has_filter()) rows = filtered(std::move(rows), rel.filter());
  if (!rel.projection().has_select()) return rows;
  std::vector<sql::Output> selected;
  for (const auto& item : rel.projection().select().struct_items())
    selected.push_back(field_at(rows.outputs, item.field()));
  rows.outputs = std::move(selected);
  return rows;
}

// The base schema may list any of the table's columns, in any order.
Rows Reader::named_table(const v1::ReadRel& rel) {
  const std::shared_ptr<const Table> table = find_table(context_, rel.named_table().names());
  if (!rel.has_base_schema()) malformed("the base schema is missing");
  Rows rows{builder_.scan(table, table->name.name)};
  const TableRef& source = rows.plan->as<Scan>()->source;
  for (const auto& [name, declared] : declared_columns(rel.base_schema())) {
    // Most producers list the columns as the table does.
    const auto next = static_cast<Ordinal>(rows.outputs.size());
    const bool is_next = next < table->columns.size() && table->columns[next].name == name;
    const Ordinal ordinal = is_next ? next : column_named(*table, name);
    const Column& column = table->columns[ordinal];
    const Expr* value = exprs_.column(source.column(ordinal));
    if (declared != DataType{} && !is_same_kind(column.type, declared)) {
      const bool exact = is_lossless_cast(column.type, declared) ||
                         (column.type.is_integer() && declared.id == TypeId::Decimal);
      if (!exact) {
        malformed("column \"", name, "\" is ", declared.name(), " in the plan, but ",
                  column.type.name(), " in the catalog");
      }
      value = coercion_.cast(value, declared);
    }
    rows.outputs.push_back({column.name, value});
  }
  return rows;
}

Rows Reader::virtual_table(const v1::ReadRel& rel) {
  const std::vector<DeclaredColumn> columns = declared_columns(rel.base_schema());
  if (std::ranges::contains(columns, DataType{}, &DeclaredColumn::type))
    malformed("the base schema has no types");
  const v1::ReadRel::VirtualTable& table = rel.virtual_table();
  Input nothing = input_of({builder_.single_row()});
  ExprVector cells;
  const auto add_row = [&](const ExprVector& row) {
    if (row.size() != columns.size())
      malformed("a row has ", row.size(), " values for ", columns.size(), " columns");
    for (size_t i = 0; i < row.size(); ++i)
      cells.push_back(coercion_.assign(row[i], columns[i].type, columns[i].name));
  };
  // The rows may come as expressions or as literals. A producer that sends both forms sends the
  // same rows twice, so only one is read.
  const bool literals = table.expressions().empty();
  for (const v1::Record& row : table.expressions()) add_row(expressions(row.fields(), nothing));
  for (int i = 0; literals && i < table.values_size(); ++i) {
    ExprVector row;
    for (const v1::Literal& literal : table.values(i).fields())
      row.push_back(exprs_.literal(read_literal(literal)));
    add_row(row);
  }
  if (nothing.draft.has_deferred()) unsupported("a subquery in a virtual table");

  Rows rows;
  std::vector<ColumnId> ids;
  for (const auto& [name, type] : columns) {
    ids.push_back(builder_.assign(exprs_.null(type), name).column);
    rows.outputs.push_back({name, exprs_.column(ids.back())});
  }
  const size_t row_count = literals ? table.values_size() : table.expressions_size();
  rows.plan =
      builder_.make(Values{builder_.arena().copy(ids), row_count, builder_.arena().copy(cells)});
  return rows;
}

}  // namespace sextant::substrait
