#include "clients/cli/catalog_transfer.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "clients/cli/terminal.h"
#include "optimizer/catalog/definition.h"
#include "optimizer/catalog/snapshot.h"
#include "optimizer/dialects/profiles.h"
#include "optimizer/types/error.h"
#include "optimizer/wire/catalog_message.h"
#include "optimizer/wire/statistics_message.h"
#include "optimizer/wire/value_message.h"
#include "sextant/v1/catalog.grpc.pb.h"
#include "sextant/v1/statistics.grpc.pb.h"

namespace sextant::cli {
namespace {

using CatalogStub = v1::Catalog::Stub;
using store::v1::CatalogExport;

template <typename Request, typename Response>
auto all_names(const Connection& connection,
               grpc::Status (CatalogStub::*list)(grpc::ClientContext*, const Request&, Response*)) {
  std::remove_cvref_t<decltype(Response().names())> names;
  for (Request request;; *request.mutable_after() = *names.rbegin()) {
    const Response page = connection.call(list, request);
    names.MergeFrom(page.names());
    if (!page.more()) return names;
  }
}

template <typename Request>
Request naming(const auto& name) {
  Request request;
  *request.mutable_name() = name;
  return request;
}

void export_table(const Connection& connection, const v1::QualifiedName& name, bool with_samples,
                  CatalogExport::Entry& entry) {
  *entry.mutable_table() =
      connection.call(&CatalogStub::GetTable, naming<v1::GetTableRequest>(name)).table();
  v1::GetStatisticsRequest request;
  *request.mutable_table() = name;
  request.set_with_sample(with_samples);
  const auto known = connection.call(&v1::Statistics::Stub::GetStatistics, request);
  if (known.values_left_out()) {
    throw Error(ErrorCode::PermissionDenied,
                "an export holds values, and needs the role query or admin");
  }
  if (known.has_statistics()) *entry.mutable_statistics() = known.statistics();
  if (!known.has_reported_rows()) return;
  entry.mutable_count()->set_rows(known.reported_rows());
  *entry.mutable_count()->mutable_observed_at() = known.reported_at();
}

std::string shown_name(const v1::QualifiedName& name) { return display_name(read_name(name)); }

// Runs `work`, and prefixes the message of any failure with `name`.
void concerning(const std::string& name, const auto& work) {
  try {
    work();
  } catch (const std::runtime_error& failure) {
    throw std::runtime_error(absl::StrCat(name, ": ", failure.what()));
  }
}

void check_entry(const CatalogExport::Entry& entry) {
  const Table table = read_table(entry.table());
  validate(table);
  for (const v1::TableStatistics* message : {&entry.statistics(), &entry.count()}) {
    TableStatistics statistics = read_statistics(*message, table);
    validate(statistics, table);
  }
}

void import_table(const Connection& connection, const CatalogExport::Entry& entry) {
  const std::string name = shown_name(entry.table().name());
  v1::PutTableRequest put;
  *put.mutable_table() = entry.table();
  put.mutable_table()->set_owned(false);
  // An owned table is sorted only within each write, whereas plans rely on a foreign table's order.
  if (entry.table().owned()) put.mutable_table()->clear_sort_order();
  connection.call(&CatalogStub::PutTable, put);
  if (entry.table().owned()) print_warning(name + " is now a foreign table: an export has no rows");
  const auto push = [&](const v1::TableStatistics& statistics) {
    v1::PushStatisticsRequest request;
    *request.mutable_table() = entry.table().name();
    *request.mutable_statistics() = statistics;
    if (connection.call(&v1::Statistics::Stub::PushStatistics, request).outcome() ==
        v1::PushStatisticsResponse::OUTCOME_LATE) {
      print_warning(name + " keeps its own statistics, which are later");
    }
  };
  if (entry.has_statistics()) push(entry.statistics());
  if (entry.has_count()) push(entry.count());
}

// A view can be created only after the views that it reads, so failed views are retried for as long
// as each pass creates at least one.
void import_views(const Connection& connection, std::vector<v1::View> waiting) {
  while (!waiting.empty()) {
    std::string fault;
    const size_t made = std::erase_if(waiting, [&](const v1::View& view) {
      v1::PutViewRequest request;
      *request.mutable_view() = view;
      try {
        connection.call(&CatalogStub::PutView, request);
        return true;
      } catch (const std::runtime_error& failure) {
        absl::StrAppend(&fault, "\n  ", shown_name(view.name()), ": ", failure.what());
        return false;
      }
    });
    if (made == 0) throw std::runtime_error("all was imported but these views:" + fault);
  }
}

}  // namespace

CatalogExport export_catalog(const Connection& connection, bool with_samples) {
  CatalogExport contents;
  for (const auto& name : all_names(connection, &CatalogStub::ListTables)) {
    export_table(connection, name, with_samples, *contents.add_tables());
  }
  for (const auto& name : all_names(connection, &CatalogStub::ListViews)) {
    *contents.add_views() =
        connection.call(&CatalogStub::GetView, naming<v1::GetViewRequest>(name)).view();
  }
  for (const auto& name : all_names(connection, &CatalogStub::ListFunctions)) {
    *contents.add_functions() =
        connection.call(&CatalogStub::GetFunction, naming<v1::GetFunctionRequest>(name)).function();
  }
  *contents.mutable_engine_catalogs() =
      connection.call(&CatalogStub::ListEngineCatalogs, {}).catalogs();
  const auto profiles = connection.call(&CatalogStub::ListProfiles, {});
  for (const std::string& name : profiles.names()) {
    if (std::ranges::contains(builtin_profiles(), name, &EngineProfile::name)) continue;
    *contents.add_profiles() =
        connection.call(&CatalogStub::GetProfile, naming<v1::GetProfileRequest>(name)).profile();
  }
  return contents;
}

void import_catalog(const Connection& connection, const CatalogExport& contents) {
  for (const CatalogExport::Entry& entry : contents.tables()) {
    concerning(shown_name(entry.table().name()), [&] { check_entry(entry); });
  }
  for (const v1::Profile& profile : contents.profiles()) {
    v1::PutProfileRequest request;
    *request.mutable_profile() = profile;
    concerning(profile.name(), [&] { connection.call(&CatalogStub::PutProfile, request); });
  }
  for (const v1::EngineCatalog& functions : contents.engine_catalogs()) {
    v1::PutEngineCatalogRequest request;
    *request.mutable_catalog() = functions;
    concerning(functions.dialect(),
               [&] { connection.call(&CatalogStub::PutEngineCatalog, request); });
  }
  for (const v1::Function& function : contents.functions()) {
    v1::PutFunctionRequest request;
    *request.mutable_function() = function;
    concerning(function.name(), [&] { connection.call(&CatalogStub::PutFunction, request); });
  }
  for (const CatalogExport::Entry& entry : contents.tables()) {
    concerning(shown_name(entry.table().name()), [&] { import_table(connection, entry); });
  }
  import_views(connection, {contents.views().begin(), contents.views().end()});
}

}  // namespace sextant::cli
