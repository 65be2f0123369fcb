#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "optimizer/build/relation_lookup.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/sql/statements/statement_binder.h"

namespace sextant::sql {

QualifiedName StatementBinder::new_name(ast::Path name) const {
  return qualify(identifiers(name), context_.settings.search_path);
}

// Returns the relation, if any, that already has the name in the schema where a new one would go.
Relation StatementBinder::occupant(ast::Path name) const {
  const std::span<const std::string> path = context_.settings.search_path;
  return context_.catalog.find(identifiers(name), path.first(std::min<size_t>(path.size(), 1)));
}

void StatementBinder::fail_exists(ast::Path name, const Relation& existing) const {
  source_.fail(name.front().at,
               absl::StrCat(existing.table ? "table" : "view", " \"", display_name(existing.name()),
                            "\" already exists"),
               ErrorCode::AlreadyExists);
}

void StatementBinder::name_columns(Rows& rows, ast::Names names) const {
  if (names.size() > rows.outputs.size()) {
    source_.fail(names[rows.outputs.size()].at, "there are more names than the query has columns");
  }
  for (size_t i = 0; i < names.size(); ++i) rows.outputs[i].name = names[i].text;
  absl::flat_hash_set<std::string_view> seen;
  for (const Output& output : rows.outputs) {
    if (!seen.insert(output.name).second)
      reject("two columns are named \"", output.name, "\"; give one an alias");
  }
}

Statement StatementBinder::operator()(const ast::CreateView& create) {
  View view{.name = new_name(create.name),
            .sql = source_.to_store(create.text),
            .search_path = context_.settings.search_path};
  validate(view.name);
  if (const Relation existing = occupant(create.name)) {
    if (create.if_not_exists)
      return Skipped{absl::StrCat("\"", display_name(existing.name()), "\" already exists")};
    if (!create.or_replace || existing.table) fail_exists(create.name, existing);
    view.name = existing.name();
    state_.open_views.push_back(existing.view.get());
  }
  Rows rows = Binder(state_, source_, view.search_path, Binder::Text::Stored).query(*create.query);
  name_columns(rows, create.columns);
  for (const ast::Name& column : create.columns) view.column_names.emplace_back(column.text);
  return CreateView{std::move(view), create.or_replace};
}

Statement StatementBinder::operator()(const ast::Drop& drop) {
  Drop bound;
  for (const ast::Path name : drop.names) {
    if (drop.if_exists && !find(name)) continue;
    Relation relation = binder_.relation(name);
    if (drop.views != (relation.view != nullptr)) {
      source_.fail(name.front().at,
                   absl::StrCat("\"", display_name(relation.name()), "\" is a ",
                                drop.views ? "table; use DROP TABLE" : "view; use DROP VIEW"));
    }
    if (!std::ranges::contains(bound.relations, relation.name(), &Relation::name))
      bound.relations.push_back(std::move(relation));
  }
  if (!bound.relations.empty()) return bound;
  return Skipped{absl::StrCat("there is no ", drop.views ? "view" : "table", " \"",
                              dotted(identifiers(drop.names.front())), "\"")};
}

Statement StatementBinder::operator()(const ast::DropIndex& drop) {
  const ast::Name& name = drop.name.back();
  const auto is_named = [&](const Index& index) { return matches(name, index.name); };
  std::vector<std::shared_ptr<const Table>> owners;
  const auto consider = [&](const Relation& relation) {
    if (!relation.table || std::ranges::none_of(relation.table->indexes, is_named)) return;
    // An index is in the schema of its table.
    std::vector<Identifier> path = identifiers(drop.name);
    path.back() = {relation.name().name, true};
    if (!drop.table.empty() ||
        context_.catalog.find(path, context_.settings.search_path).table == relation.table) {
      owners.push_back(relation.table);
    }
  };
  if (drop.table.empty()) {
    context_.catalog.for_each(consider);
  } else {
    consider({table_named(drop.table)});
  }
  if (owners.empty()) {
    const std::string notice = absl::StrCat("there is no index \"", name.text, "\"");
    if (drop.if_exists) return Skipped{notice};
    source_.fail(name.at, notice, ErrorCode::NotFound);
  }
  if (owners.size() > 1)
    source_.fail(name.at, "several tables have an index of this name; add ON and the table");

  Table table = *owners.front();
  const auto index = std::ranges::find_if(table.indexes, is_named);
  const std::vector<Ordinal> columns = index->columns;
  table.indexes.erase(index);
  // A unique key is dropped along with the last index on its columns.
  if (!std::ranges::contains(table.indexes, columns, &Index::columns)) {
    std::erase_if(table.keys, [&](const UniqueKey& key) {
      if (!key.enforced || key.columns != columns) return false;
      if (key.primary)
        source_.fail(name.at, "the primary key needs this index", ErrorCode::FailedPrecondition);
      return true;
    });
  }
  return AlterTable{owners.front(), std::move(table)};
}

}  // namespace sextant::sql
