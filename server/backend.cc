#include "server/backend.h"

#include <algorithm>

#include "optimizer/catalog/statistics.h"
#include "server/log.h"
#include "server/request.h"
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
  constexpr std::string_view kTablesHelp = "Tables in the catalog.";
  readings.push_back({"sextant_tables", kTablesHelp, owned, "kind", "owned"});
  readings.push_back({"sextant_tables", kTablesHelp, foreign, "kind", "foreign"});
  readings.push_back(
      {"sextant_tables_without_statistics", "Tables that have no statistics.", without_statistics});
  readings.push_back(
      {"sextant_tables_with_stale_statistics",
       "Tables whose statistics are too old, or whose row count has moved by a tenth.", stale});
  readings.push_back({"sextant_oldest_statistics_age_seconds", "The age of the oldest statistics.",
                      (static_cast<double>(now) - static_cast<double>(oldest)) / 1e6});
}

}  // namespace

uint64_t UnseenRows::get(uint64_t table_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = rows_.find(table_id);
  return found != rows_.end() ? found->second : 0;
}

void UnseenRows::set(uint64_t table_id, uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  if (rows == 0) {
    rows_.erase(table_id);
  } else {
    rows_[table_id] = rows;
  }
}

Backend::Backend(Options server_options)
    : options(std::move(server_options)),
      keyring(options.access_file.empty() ? nullptr
                                          : std::make_shared<const Keyring>(options.access_file)),
      directory_lock(options.data_dir),
      last_file_id_at_start(prove_or_refuse(options.data_dir)),
      store(DataFolders(options.data_dir).catalog, restore_statistics,
            DataFolders(options.data_dir).witness),
      files(DataFolders(options.data_dir).tables, store.snapshot(), last_file_id_at_start),
      write_locks(options.max_queued),
      history_file(DataFolders(options.data_dir).history,
                   [](std::string_view fault) {
                     log(LogLevel::Warning, "the plan history has a fault", {{"error", fault}});
                   }),
      shapes(history_file, options.history_bytes),
      feedback(history_file),
      executor({.threads = options.executor_threads,
                .max_running = options.max_running,
                .max_queued = options.max_queued,
                .memory_limit = options.memory_limit,
                .spill_folder = emptied(DataFolders(options.data_dir).spill),
                .spill_limit = options.spill_limit},
               files),
      writer("writer", 1, options.max_requests + 1, options.max_requests + 1),
      catalog("catalog", kCatalogThreads, options.max_queued),
      reports("reports", 1, options.max_queued),
      sampler("sampler", kSamplerThreads, options.max_queued),
      planner("planner", options.planner_threads, options.max_queued) {}

std::vector<GaugeReading> Backend::read_gauges() const {
  std::vector<GaugeReading> readings;
  constexpr std::string_view kQueueHelp = "Requests that wait for their turn.";
  for (const WorkPool* pool : {&planner, &sampler, &catalog, &writer, &reports}) {
    const size_t waiting = pool->queued() + (pool == &writer ? write_locks.waiting() : 0);
    readings.push_back(
        {"sextant_queue_depth", kQueueHelp, static_cast<double>(waiting), "pool", pool->name()});
  }
  const exec::ExecutorLoad load = executor.load();
  constexpr std::string_view kMemoryHelp = "Bytes that count against the memory limit.";
  readings.insert(readings.end(), {
                                      {"sextant_queue_depth", kQueueHelp,
                                       static_cast<double>(load.queued), "pool", "executor"},
                                      {"sextant_running_queries", "Queries in the executor.",
                                       static_cast<double>(load.running)},
                                      {"sextant_executor_memory_bytes", kMemoryHelp,
                                       static_cast<double>(load.query_bytes), "use", "queries"},
                                      {"sextant_executor_memory_bytes", kMemoryHelp,
                                       static_cast<double>(load.cache_bytes), "use", "cache"},
                                  });
  readings.push_back({"sextant_executor_memory_limit_bytes", "The memory limit.",
                      static_cast<double>(options.memory_limit)});
  readings.push_back({"sextant_executor_spilled_bytes", "Bytes that running queries have on disk.",
                      static_cast<double>(load.spilled_bytes)});
  readings.push_back({"sextant_open_requests", "Requests that are under way.",
                      static_cast<double>(open_requests)});
  readings.push_back({"sextant_store_writable",
                      "0 if the last write to the catalog failed on the disk.",
                      store.is_writable() ? 1.0 : 0.0});
  const ShapeStore::Size history = shapes.size();
  readings.push_back({"sextant_history_shapes", "Shapes in the plan history.",
                      static_cast<double>(history.shapes)});
  readings.push_back(
      {"sextant_history_bytes", "The memory that they take.", static_cast<double>(history.bytes)});
  read_catalog_gauges(store.snapshot(), readings);
  return readings;
}

}  // namespace sextant::server
