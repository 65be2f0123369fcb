#include "server/catalog/catalog_calls.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <functional>

#include <absl/container/flat_hash_map.h>
#include "optimizer/catalog/definition.h"
#include "optimizer/dialects/spelling.h"
#include "optimizer/sql/parse/source.h"
#include "optimizer/sql/statements/bind.h"
#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/engine_catalog_message.h"
#include "optimizer/wire/value_message.h"
#include "server/access/policy.h"
#include "server/catalog/redeclaration.h"
#include "server/catalog/table_change.h"
#include "server/request.h"

namespace sextant::server {
namespace {

constexpr uint32_t kDefaultPageSize = 1'000;
constexpr uint32_t kMaxPageSize = 10'000;

uint32_t page_size_of(const auto& request) {
  return request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);
}

const DeclaredFunction& function_named(const Snapshot& catalog, std::string_view name) {
  if (const DeclaredFunction* function = catalog.function(name)) return *function;
  throw Error(ErrorCode::NotFound, absl::StrCat("there is no declared function \"", name, "\""));
}

template <typename Request, typename Response>
void list_names(const Snapshot& catalog, bool views, const Request& request, Response& response) {
  const uint32_t page_size = page_size_of(request);
  const QualifiedName after = request.has_after() ? read_name(request.after()) : QualifiedName{};
  catalog.for_each_after(after, [&](const Relation& relation) {
    if ((relation.view != nullptr) != views) return true;
    response.set_more(std::cmp_equal(response.names_size(), page_size));
    if (!response.more()) write_name(relation.name(), *response.add_names());
    return !response.more();
  });
  response.set_catalog_version(catalog.version());
}

void replace_table(const Store& store, Transaction& transaction,
                   const std::shared_ptr<const Table>& old, Table table) {
  if (old->kind == TableKind::Owned) {
    throw Error(ErrorCode::FailedPrecondition,
                absl::StrCat("table \"", display_name(old->name),
                             "\" is owned, and replacing it would lose its rows; drop it first"));
  }
  absl::flat_hash_map<std::string_view, const Column*> old_columns;
  for (const Column& column : old->columns) old_columns[column.name] = &column;
  table.id = old->id;
  table.last_column_id = old->last_column_id;
  for (Column& column : table.columns) {
    const auto known = old_columns.find(column.name);
    const bool stays =
        known != old_columns.end() && keeps_statistics(known->second->type, column.type);
    column.id = stays ? known->second->id : ++table.last_column_id;
  }
  validate(table);
  add_implied(table);
  if (table.last_column_id - old->last_column_id == table.columns.size()) {
    // If no column is kept, this is really another table, and the old row count does not apply.
    transaction.drop({.table = old});
    transaction.create_table(std::move(table));
  } else if (!have_same_declaration(*old, table)) {
    redeclare(store, transaction, *old, std::move(table), current_micros());
  }
}

// Strips a declaration from a caller who may only push statistics. What can only steer costs is
// kept, but nothing that a plan's answer would rely on: a false key would let the optimizer drop a
// join, and a false sort order would let it drop a sort.
Table as_provisional(const Table& declared) {
  Table table{.name = declared.name,
              .keys = declared.keys,
              .foreign_keys = declared.foreign_keys,
              .statistics_policy = declared.statistics_policy,
              .provisional = true,
              .database = declared.database,
              .signature = declared.signature};
  for (const Column& column : declared.columns) {
    table.columns.push_back({.name = column.name,
                             .type = column.type,
                             .padded = column.padded,
                             .inferred = column.inferred,
                             .engine_type = column.engine_type,
                             .collation = column.collation,
                             .equality = column.equality,
                             .signature = column.signature});
  }
  for (UniqueKey& key : table.keys) key.enforced = false;
  for (ForeignKey& key : table.foreign_keys) key.enforced = false;
  return table;
}

// `catalog` already holds the view, so that a view which refers to itself is detected.
void check_view(const Snapshot& catalog, const View& view, const Call& call, const Limits& limits) {
  PlanContext context({.catalog = catalog,
                       .settings = {.dialect = sql::Source::stored(view.sql).dialect,
                                    .search_path = view.search_path},
                       .limits = limits,
                       .check_cancelled = [&] { call.check(); }});
  // Bind the view's query alone first, so that errors point at its own lines.
  sql::bind_query(context, view.sql);
  PlanContext as_a_table(context, {});
  sql::bind_query(as_a_table,
                  absl::StrCat("SELECT 1 FROM ", quoted_name(view.name.catalog), ".",
                               quoted_name(view.name.schema), ".", quoted_name(view.name.name)));
}

}  // namespace

void answer(CatalogArea& area, const Call& call, const v1::PutTableRequest& request,
            v1::PutTableResponse& response) {
  if (!request.must_be_new() || !request.table().location().empty()) {
    authorize(call.caller, kRedefineTable);
  }
  check_location(request.table().location());
  Table table = read_table(request.table());
  if (table.kind == TableKind::Owned) {
    throw Error(ErrorCode::InvalidArgument, "an owned table is made with CREATE TABLE or Load");
  }
  if (!may(call.caller, kRedefineTable)) table = as_provisional(table);
  const auto put = [&](Transaction& transaction) {
    const Relation old = find_relation(transaction.catalog(), request.table().name());
    if (old) table.name = old.name();
    if (old.table && !request.must_be_new()) {
      replace_table(area.store, transaction, old.table, std::move(table));
      return;
    }
    if (old.view && old.view->is_engines && !request.must_be_new()) transaction.drop(old);
    transaction.create_table(std::move(table));
  };
  response.set_catalog_version(area.store.write(put, expected_version(request)));
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::GetTableRequest& request,
            v1::GetTableResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  write_table(*table_named(catalog, request.name()), *response.mutable_table());
  response.set_catalog_version(catalog.version());
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::ListTablesRequest& request,
            v1::ListTablesResponse& response) {
  list_names(area.store.snapshot(), false, request, response);
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::DropTableRequest& request,
            v1::DropTableResponse& response) {
  response.set_catalog_version(
      drop_relations(area.tables, {{.table = table_named(area.store.snapshot(), request.name())}},
                     expected_version(request)));
  area.tables.files.sweep();
}

void answer(CatalogArea& area, const Call& call, const v1::PutViewRequest& request,
            v1::PutViewResponse& response) {
  const auto put = [&](Transaction& transaction) {
    View view = read_view(request.view());
    if (const Relation old = find_relation(transaction.catalog(), request.view().name())) {
      view.name = old.name();
    }
    transaction.put_view(view, /*replace=*/true);
    check_view(transaction.catalog(), view, call, area.query_limits);
  };
  response.set_catalog_version(area.store.write(put, expected_version(request)));
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::GetViewRequest& request,
            v1::GetViewResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  write_view(*view_named(catalog, request.name()), *response.mutable_view());
  response.set_catalog_version(catalog.version());
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::ListViewsRequest& request,
            v1::ListViewsResponse& response) {
  list_names(area.store.snapshot(), true, request, response);
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::DropViewRequest& request,
            v1::DropViewResponse& response) {
  const auto drop = [&](Transaction& transaction) {
    transaction.drop({.view = view_named(transaction.catalog(), request.name())});
  };
  response.set_catalog_version(area.store.write(drop, expected_version(request)));
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::PutEngineCatalogRequest& request,
            v1::PutEngineCatalogResponse& response) {
  const EngineCatalog catalog = read_engine_catalog(request.catalog());
  const auto put = [&](Transaction& transaction) { transaction.put_engine_catalog(catalog); };
  response.set_catalog_version(area.store.write(put, expected_version(request)));
}

void answer(CatalogArea& area, const Call& /*call*/,
            const v1::ListEngineCatalogsRequest& /*request*/,
            v1::ListEngineCatalogsResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  catalog.engine_catalogs().for_each_after(
      "", [&](const std::string& /*key*/, const auto& functions) {
        write_engine_catalog(*functions, *response.add_catalogs());
        return true;
      });
  response.set_catalog_version(catalog.version());
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::PutFunctionRequest& request,
            v1::PutFunctionResponse& response) {
  const DeclaredFunction function = read_function(request.function());
  validate(function);
  const auto put = [&](Transaction& transaction) { transaction.set_function(function); };
  response.set_catalog_version(area.store.write(put, expected_version(request)));
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::GetFunctionRequest& request,
            v1::GetFunctionResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  write_function(function_named(catalog, request.name()), *response.mutable_function());
  response.set_catalog_version(catalog.version());
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::ListFunctionsRequest& request,
            v1::ListFunctionsResponse& response) {
  const Snapshot catalog = area.store.snapshot();
  catalog.functions().for_each_after(
      request.after(), [&](const std::string& name, const DeclaredFunction&) {
        response.set_more(std::cmp_equal(response.names_size(), page_size_of(request)));
        if (!response.more()) response.add_names(name);
        return !response.more();
      });
  response.set_catalog_version(catalog.version());
}

void answer(CatalogArea& area, const Call& /*call*/, const v1::DropFunctionRequest& request,
            v1::DropFunctionResponse& response) {
  const auto drop = [&](Transaction& transaction) {
    transaction.set_function({function_named(transaction.catalog(), request.name()).name});
  };
  response.set_catalog_version(area.store.write(drop, expected_version(request)));
}

}  // namespace sextant::server
