#include "clients/proxy/daemon/remote_catalog.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "optimizer/catalog/snapshot.h"
#include "sextant/v1/catalog.grpc.pb.h"
#include "sextant/v1/statistics.grpc.pb.h"

namespace sextant::proxy {
namespace {

using CatalogStub = v1::Catalog::Stub;

// Copies what a user has set in Sextant, and PostgreSQL does not know, from the old declaration to
// the new one: the statistics policy, distribution, partitioning, sort order and location.
void keep_local_choices(const v1::Table& old, v1::Table& table) {
  const auto exists = [&](const std::string& name) {
    return std::ranges::contains(table.columns(), name, &v1::Table::Column::name);
  };
  v1::StatisticsPolicy& policy = *table.mutable_statistics_policy() = old.statistics_policy();
  policy.clear_columns();
  policy.clear_groups();
  for (const std::string& name : old.statistics_policy().columns()) {
    if (exists(name)) policy.add_columns(name);
  }
  // An empty list would mean every column, including those that the user left out on purpose.
  if (policy.columns().empty() && !old.statistics_policy().columns().empty()) {
    policy.set_no_columns(true);
    policy.set_no_samples(true);
  }
  for (const v1::StatisticsPolicy::Group& group : old.statistics_policy().groups()) {
    if (std::ranges::all_of(group.columns(), exists)) *policy.add_groups() = group;
  }
  if (std::ranges::all_of(old.distribution().columns(), exists))
    *table.mutable_distribution() = old.distribution();
  if (exists(old.partitioning().column()) &&
      std::ranges::all_of(old.partitioning().further_columns(), exists))
    *table.mutable_partitioning() = old.partitioning();
  if (std::ranges::all_of(old.sort_order(), exists, &v1::Table::OrderedColumn::column))
    *table.mutable_sort_order() = old.sort_order();
  table.set_location(old.location());
}

// Clears the column's frequent values, histogram and sample. Returns whether it had any.
bool drop_values(v1::ColumnStatistics& column) {
  const size_t size = column.ByteSizeLong();
  column.clear_frequent_values();
  column.clear_histogram();
  column.clear_sample();
  return column.ByteSizeLong() < size;
}

}  // namespace

std::set<TableName> RemoteCatalog::prune(const Survey& survey) {
  constexpr uint32_t kPageSize = 10'000;
  has_dropped_ = false;
  std::set<TableName> listed;
  v1::ListTablesRequest request;
  request.set_page_size(kPageSize);
  for (bool has_more = true; has_more;) {
    const v1::ListTablesResponse page = call(channel_, &CatalogStub::ListTables, request);
    for (const v1::QualifiedName& name : page.names()) {
      const TableName key(name.schema(), name.name());
      if (survey.relations.contains(key)) {
        listed.insert(key);
      } else if (others_.emplace(name.catalog(), key).second) {
        const std::optional<v1::Table> table = find(name);
        if (!table || table->database() != database_) continue;
        v1::DropTableRequest drop;
        *drop.mutable_name() = name;
        call(channel_, &CatalogStub::DropTable, drop);
        others_.erase({name.catalog(), key});
        has_dropped_ = true;
      }
    }
    has_more = page.more();
    if (has_more) *request.mutable_after() = *page.names().rbegin();
  }
  return listed;
}

std::optional<v1::Table> RemoteCatalog::find(const v1::QualifiedName& name) const {
  v1::GetTableRequest request;
  *request.mutable_name() = name;
  try {
    return call(channel_, &CatalogStub::GetTable, request).table();
  } catch (const CallError& error) {
    if (error.status.error_code() != grpc::NOT_FOUND) throw;
    return {};
  }
}

void RemoteCatalog::place(v1::QualifiedName& name) const {
  const std::optional<v1::Table> holder = find(name);
  name.set_catalog(database_);
  const bool is_taken = holder ? !holder->database().empty() && holder->database() != database_
                               : find(name).has_value();
  if (!is_taken) name.set_catalog(kDefaultCatalog);
}

v1::Table RemoteCatalog::declare(v1::Table table) {
  table.set_database(database_);
  place(*table.mutable_name());
  const v1::Table old = find(table.name()).value_or(v1::Table());
  // Rows that were loaded with triggers off break a foreign key without a trace. So a foreign key
  // is trusted only if an earlier import was told to trust it.
  for (v1::Table::ForeignKey& key : *table.mutable_foreign_keys()) {
    place(*key.mutable_referenced_table());
    const auto is_same = [&](const v1::Table::ForeignKey& known) {
      return google::protobuf::util::MessageDifferencer::Equals(known, key);
    };
    if (old.database().empty() || std::ranges::none_of(old.foreign_keys(), is_same))
      key.set_not_enforced(true);
  }
  keep_local_choices(old, table);
  v1::PutTableRequest request;
  *request.mutable_table() = table;
  call(channel_, &CatalogStub::PutTable, request);
  others_.erase({table.name().catalog(), {table.name().schema(), table.name().name()}});
  return table;
}

void RemoteCatalog::declare(v1::EngineCatalog functions) {
  functions.set_database(database_);
  v1::PutEngineCatalogRequest request;
  *request.mutable_catalog() = std::move(functions);
  call(channel_, &CatalogStub::PutEngineCatalog, request);
}

std::optional<double> RemoteCatalog::rows_of(const v1::Table& table) const {
  v1::GetStatisticsRequest request;
  *request.mutable_table() = table.name();
  try {
    const auto response = call(channel_, &v1::Statistics::Stub::GetStatistics, request);
    if (response.statistics().has_rows()) return response.statistics().rows();
  } catch (const CallError& error) {
    if (!is_refusal(error.status)) throw;
  }
  return {};
}

// If the server rejects a value, the push is repeated without that column's lists of values, so
// that the other statistics are not lost.
void RemoteCatalog::push(const v1::Table& table, v1::TableStatistics statistics) const {
  v1::PushStatisticsRequest request;
  *request.mutable_table() = table.name();
  *request.mutable_statistics() = std::move(statistics);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    try {
      call(channel_, &v1::Statistics::Stub::PushStatistics, request);
    } catch (const CallError& error) {
      for (auto& [name, column] : *request.mutable_statistics()->mutable_columns()) {
        if (error.status.error_message().contains("column \"" + name + "\""))
          has_changed |= drop_values(column);
      }
      if (!has_changed) throw;
    }
  }
}

}  // namespace sextant::proxy
