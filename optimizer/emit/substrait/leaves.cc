// The relations that have no input.

#include <algorithm>
#include <array>

#include "optimizer/emit/substrait/plan_writer.h"
#include "optimizer/ir/nullability.h"

namespace sextant::substrait {

// The base schema is the table's, for consumers that go by position. DataFusion goes by name and
// checks each type, so it is told only the columns that are read.
PlanWriter::Rel PlanWriter::write(const LogicalNode* node, const Scan& op,
                                  const ColumnSet& wanted) {
  const Table& table = *op.source.table;
  Rel rel;
  v1::ReadRel& read = *rel.message.mutable_read();
  rel.common = read.mutable_common();
  name_table(table, *read.mutable_named_table());
  v1::NamedStruct& schema = *read.mutable_base_schema();
  schema.mutable_struct_()->set_nullability(v1::NULLABILITY_REQUIRED);
  for (const ColumnId id : op.source.all_columns()) {
    const Column& column = table.columns[op.source.ordinal(id)];
    const bool is_read =
        wanted.empty() ? rel.fields.empty() && column.type != kOpaque : wanted.contains(id);
    if (!is_read && (for_datafusion() || column.type == kOpaque)) continue;
    if (is_read) rel.fields.push_back(id);
    if (is_read && !for_datafusion()) {
      read.mutable_projection()->set_maintain_singular_struct(true);
      read.mutable_projection()->mutable_select()->add_struct_items()->set_field(
          schema.names_size());
    }
    schema.add_names(column.name);
    *schema.mutable_struct_()->add_types() =
        for_datafusion() ? datafusion_type(column.type) : type_message(column.type);
  }
  if (rel.fields.empty()) refuse("a table whose columns are all opaque");
  estimate(rel, tree_.rows.at(node));
  return for_datafusion() ? renamed_apart(std::move(rel), table) : std::move(rel);
}

// Leaves out the default catalog, and the default schema unless the search path would mislead.
void PlanWriter::name_table(const Table& table, v1::ReadRel::NamedTable& out) const {
  const QualifiedName& name = table.name;
  if (is_fragments_own(table)) return out.add_names(name.name);
  const bool has_catalog = name.catalog != kDefaultCatalog;
  const Relation found =
      context_.catalog.find(std::array{Identifier{name.name}}, context_.settings.search_path);
  if (has_catalog) out.add_names(name.catalog);
  if (has_catalog || name.schema != kDefaultSchema || found.table.get() != &table) {
    out.add_names(name.schema);
  }
  out.add_names(name.name);
}

// Gives a scan's fields names that no other scan of the table has. DataFusion names repeats of an
// expression in a project by numbering them, so the nth scan projects n extra copies of each column
// and emits only the last. The copies that are not emitted cost nothing.
PlanWriter::Rel PlanWriter::renamed_apart(Rel scan, const Table& table) {
  const int repeats = ++scans_[&table];
  std::vector<ColumnId> fields = scan.fields;
  std::vector<Assignment> copies;
  for (ColumnId& field : scan.fields) {
    const ColumnId column = std::exchange(field, builder_.twin(field));
    copies.insert(copies.end(), repeats, {field, exprs_.column(field)});
    copies.push_back({column, exprs_.column(field)});
  }
  Rel rel = extended(std::move(scan), copies);
  emit(rel, std::move(fields));
  return rel;
}

PlanWriter::Rel PlanWriter::write(const LogicalNode* /*node*/, const Values& op,
                                  const ColumnSet& /*wanted*/) {
  if (!for_datafusion() || std::ranges::all_of(op.cells, &Expr::is_literal)) {
    return virtual_table(op);
  }
  // DataFusion accepts only literals in a virtual table, so each row becomes a project, in a UNION
  // ALL.
  const std::vector<ColumnId> fields(op.columns.begin(), op.columns.end());
  ExprVector cells(op.cells.begin(), op.cells.end());
  for (size_t later = fields.size(); later < cells.size(); ++later) {
    const Expr*& first = cells[later % fields.size()];
    if (is_never_null(first, {}) && !is_never_null(cells[later], {})) first = made_nullable(first);
  }
  std::vector<Rel> rows;
  for (const Expr* const* cell = cells.data(); rows.size() < op.row_count;) {
    std::vector<Assignment> row;
    row.reserve(fields.size());
    for (const ColumnId column : fields) row.push_back({column, *cell++});
    emit(rows.emplace_back(extended(virtual_table({.row_count = 1}), row)), fields);
  }
  return united(std::move(rows), fields);
}

PlanWriter::Rel PlanWriter::virtual_table(const Values& rows) {
  if (rows.columns.empty()) {
    const ExprVector cells(rows.row_count, exprs_.boolean(true));
    return virtual_table({std::array{fresh_column(kBool)}, rows.row_count, cells});
  }
  Rel rel{.fields = {rows.columns.begin(), rows.columns.end()}};
  v1::ReadRel& read = *rel.message.mutable_read();
  rel.common = read.mutable_common();
  estimate(rel, static_cast<double>(rows.row_count));
  v1::NamedStruct& schema = *read.mutable_base_schema();
  schema.mutable_struct_()->set_nullability(v1::NULLABILITY_REQUIRED);
  for (const ColumnId column : rows.columns) {
    schema.add_names(absl::StrCat("value_", ++last_tag_));
    *schema.mutable_struct_()->add_types() = type_message(exprs_.info(column).type);
  }
  v1::ReadRel::VirtualTable& table = *read.mutable_virtual_table();
  for (size_t row = 0; row < rows.row_count; ++row) {
    Terms cells = writer_->write(rows.cells.subspan(row * rel.fields.size(), rel.fields.size()));
    if (for_datafusion()) {
      auto& literals = *table.add_values();
      for (const Term& cell : cells) *literals.add_fields() = cell.message.literal();
    } else {
      v1::Record& record = *table.add_expressions();
      for (Term& cell : cells) *record.add_fields() = std::move(cell.message);
    }
  }
  return rel;
}

// A ReferenceRel has no emit mapping, so a project above it selects the wanted columns.
PlanWriter::Rel PlanWriter::write(const LogicalNode* /*node*/, const CteScan& op,
                                  const ColumnSet& wanted) {
  const auto& [ordinal, fields] = subtrees_.at(op.cte);
  Rel reference{.fields = fields};
  reference.message.mutable_reference()->set_subtree_ordinal(ordinal);
  std::vector<Assignment> copies;
  for (size_t i = 0; i < op.columns.size(); ++i) {
    if (wanted.contains(op.columns[i])) {
      copies.push_back({op.columns[i], exprs_.column(op.sources[i])});
    }
  }
  if (copies.empty()) copies.push_back(builder_.assign(exprs_.boolean(true)));
  Rel rel = extended(std::move(reference), copies);
  emit(rel, {rel.fields.end() - std::ssize(copies), rel.fields.end()});
  return rel;
}

}  // namespace sextant::substrait
