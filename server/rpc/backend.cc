#include "server/rpc/backend.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "exec/pool/process_heap.h"
#include "optimizer/catalog/statistics.h"
#include "server/log.h"
#include "server/request.h"
#include "sextant/v1/admin.pb.h"
#include "sextant/v1/catalog.pb.h"
#include "sextant/v1/history.pb.h"
#include "sextant/v1/planner.pb.h"
#include "sextant/v1/query.pb.h"
#include "sextant/v1/statistics.pb.h"
#include "statsstore/ledger/ledger.h"

namespace sextant::server {
namespace {

constexpr uint32_t kCatalogThreads = 4;
constexpr uint32_t kSamplerThreads = 2;

uint64_t prove_or_refuse(const std::filesystem::path& data_dir) {
  try {
    return prove_current(DataFolders(data_dir));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::DataLoss) throw;
    throw Error(ErrorCode::DataLoss,
                absl::StrCat(error.what(),
                             ". Nothing was changed; restore the catalog or a backup, "
                             "or run: sextant repair --data-dir ",
                             data_dir.string()));
  }
}

std::filesystem::path emptied(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_regular_file()) std::filesystem::remove(entry);
  }
  return folder;
}

void read_catalog_gauges(const Snapshot& catalog, std::vector<GaugeReading>& readings) {
  const int64_t now = current_micros();
  int64_t oldest = now;
  double owned = 0;
  double foreign = 0;
  double without_statistics = 0;
  double stale = 0;
  catalog.for_each([&](const Relation& relation) {
    if (!relation.table) return;
    ++(relation.table->kind == TableKind::Owned ? owned : foreign);
    if (is_stale(*relation.table, now)) ++stale;
    if (relation.table->statistics) {
      oldest = std::min(oldest, relation.table->statistics->observed_at);
    } else {
      ++without_statistics;
    }
  });
  constexpr std::string_view kTablesHelp = "Tables in the catalog, by kind.";
  readings.push_back({"sextant_tables", kTablesHelp, owned, "kind", "owned"});
  readings.push_back({"sextant_tables", kTablesHelp, foreign, "kind", "foreign"});
  readings.push_back(
      {"sextant_tables_without_statistics", "Tables that have no statistics.", without_statistics});
  readings.push_back(
      {"sextant_tables_with_stale_statistics",
       "Tables whose statistics are too old, or whose row count has moved by a tenth.", stale});
  readings.push_back({"sextant_oldest_statistics_age_seconds",
                      "The age of the oldest statistics of any table.",
                      (static_cast<double>(now) - static_cast<double>(oldest)) / 1e6});
}

void add_methods_to(Metrics& metrics) {
  for (const google::protobuf::Descriptor* message : {
           v1::BackupRequest::descriptor(),
           v1::PutTableRequest::descriptor(),
           v1::PushStatisticsRequest::descriptor(),
           v1::ReportRunRequest::descriptor(),
           v1::PlanRequest::descriptor(),
           v1::ExecuteRequest::descriptor(),
       }) {
    const google::protobuf::ServiceDescriptor& service = *message->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) {
      metrics.add_method(absl::StrCat(service.name(), ".", service.method(i)->name()));
    }
  }
}

}  // namespace

Backend::Backend(Options options)
    : options_(std::move(options)),
      keyring_(options_.access_file.empty()
                   ? nullptr
                   : std::make_shared<const Keyring>(options_.access_file)),
      directory_lock_(options_.data_dir),
      last_file_id_at_start_(prove_or_refuse(options_.data_dir)),
      store_(DataFolders(options_.data_dir).catalog, restore_statistics,
             DataFolders(options_.data_dir).witness),
      files_(DataFolders(options_.data_dir).tables, store_.snapshot(), last_file_id_at_start_),
      write_locks_(options_.max_queued),
      history_file_(DataFolders(options_.data_dir).history,
                    [](std::string_view fault) {
                      log(LogLevel::Warning, "the plan history has a fault", {{"error", fault}});
                    }),
      shapes_(history_file_, options_.history_bytes),
      feedback_(history_file_),
      executor_({.threads = options_.executor_threads,
                 .max_running = options_.max_running,
                 .max_queued = options_.max_queued,
                 .memory_limit = options_.memory_limit,
                 .spill_folder = emptied(DataFolders(options_.data_dir).spill),
                 .spill_limit = options_.spill_limit},
                files_),
      writer_pool_("writer", 1, options_.max_requests + 1, options_.max_requests + 1),
      catalog_pool_("catalog", kCatalogThreads, options_.max_queued),
      reports_pool_("reports", 1, options_.max_queued),
      sampler_pool_("sampler", kSamplerThreads, options_.max_queued),
      planner_pool_("planner", options_.planner_threads, options_.max_queued) {
  exec::limit_free_heap_ends(options_.memory_limit, options_.executor_threads);
  add_methods_to(metrics_);
}

std::vector<std::unique_ptr<grpc::Service>> Backend::make_services() {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(make_admin_service(reception_, admin_));
  services.push_back(make_catalog_service(reception_, catalog_));
  services.push_back(make_statistics_service(reception_, statistics_));
  services.push_back(make_history_service(reception_, history_));
  services.push_back(make_planner_service(reception_, planning_));
  services.push_back(make_query_service(reception_, statements_));
  return services;
}

std::unique_ptr<Refresher> Backend::start_refresher() {
  return std::make_unique<Refresher>(statistics_, writer_pool_);
}

int Backend::serve_metrics() {
  return metrics_.serve(options_.metrics, [this] { return read_gauges(); });
}

void Backend::reload_access() {
  if (options_.access_file.empty()) return;
  try {
    keyring_.store(std::make_shared<const Keyring>(options_.access_file));
    log(LogLevel::Info, "reloaded the access file");
  } catch (const Error& error) {
    log(LogLevel::Error, "kept the old access file", {{"error", error.what()}});
  }
}

std::vector<GaugeReading> Backend::read_gauges() const {
  std::vector<GaugeReading> readings;
  constexpr std::string_view kQueueHelp = "Requests that are waiting to start, by thread pool.";
  for (const WorkPool* pool :
       {&planner_pool_, &sampler_pool_, &catalog_pool_, &writer_pool_, &reports_pool_}) {
    const size_t waiting = pool->queued() + (pool == &writer_pool_ ? write_locks_.waiting() : 0);
    readings.push_back(
        {"sextant_queue_depth", kQueueHelp, static_cast<double>(waiting), "pool", pool->name()});
  }
  const exec::ExecutorLoad load = executor_.load();
  constexpr std::string_view kMemoryHelp =
      "Memory that counts against the executor's limit, by use.";
  readings.insert(
      readings.end(),
      {
          {"sextant_queue_depth", kQueueHelp, static_cast<double>(load.queued), "pool", "executor"},
          {"sextant_running_queries", "Queries that the executor is running.",
           static_cast<double>(load.running)},
          {"sextant_executor_memory_bytes", kMemoryHelp, static_cast<double>(load.query_bytes),
           "use", "queries"},
          {"sextant_executor_memory_bytes", kMemoryHelp, static_cast<double>(load.cache_bytes),
           "use", "cache"},
      });
  readings.push_back({"sextant_executor_memory_limit_bytes",
                      "The executor's memory limit, as set by --memory-limit.",
                      static_cast<double>(options_.memory_limit)});
  readings.push_back({"sextant_executor_spilled_bytes",
                      "Bytes that running queries have spilled to disk.",
                      static_cast<double>(load.spilled_bytes)});
  readings.push_back({"sextant_open_requests", "Requests in progress.",
                      static_cast<double>(reception_.open_requests)});
  readings.push_back(
      {"sextant_store_writable",
       "0 if the last write to the catalog failed because of the disk, and otherwise 1.",
       store_.is_writable() ? 1.0 : 0.0});
  const ShapeStore::Size history = shapes_.size();
  readings.push_back({"sextant_history_shapes", "Query shapes in the plan history.",
                      static_cast<double>(history.shapes)});
  readings.push_back({"sextant_history_bytes", "Memory used by the plan history.",
                      static_cast<double>(history.bytes)});
  const PlanCache::Size cached = planning_.cache.size();
  readings.push_back({"sextant_plan_cache_entries",
                      "Whole responses and plan outlines in the plan cache.",
                      static_cast<double>(cached.entries)});
  readings.push_back({"sextant_plan_cache_bytes", "Memory used by the plan cache.",
                      static_cast<double>(cached.bytes)});
  read_catalog_gauges(store_.snapshot(), readings);
  return readings;
}

}  // namespace sextant::server
