#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "server/backup.h"
#include "server/catalog/catalog_area.h"
#include "server/data_directory.h"
#include "server/history/history_area.h"
#include "server/planning/plan_call.h"
#include "server/rpc/reception.h"
#include "server/rpc/services.h"
#include "server/statements/statements_area.h"
#include "server/statistics/refresher.h"

namespace sextant::server {

// Owns all that requests share, and gives each area of the server the parts that it uses.
class Backend {
 public:
  explicit Backend(Options options);

  // The services and the refresher must be destroyed before the backend.
  std::vector<std::unique_ptr<grpc::Service>> make_services();
  std::unique_ptr<Refresher> start_refresher();

  void create_history_file() { history_file_.create(); }
  // Starts serving metrics, and returns the port. Throws Unavailable if it cannot listen.
  int serve_metrics();
  void stop_serving_metrics() { metrics_.stop_serving(); }
  // Reads the access file again. If it is invalid, this logs the error and keeps the old keyring.
  void reload_access();

 private:
  std::vector<GaugeReading> read_gauges() const;

  Options options_;
  Published<Keyring> keyring_;
  DirectoryLock directory_lock_;
  uint64_t last_file_id_at_start_;  // from prove_current(), which must run before the store opens
  Store store_;
  DataFiles files_;
  Metrics metrics_;
  UnseenRows unseen_rows_;
  WriteLocks write_locks_;
  HistoryFile history_file_;
  ShapeStore shapes_;
  Tickets tickets_;
  Feedback feedback_;

  // These refer to the executor and the pools below, but do not use them while being constructed.
  QueryPlanner planner_{store_, feedback_, options_, planner_pool_, sampler_pool_};
  OwnedTables tables_{store_, files_, executor_, write_locks_, unseen_rows_};
  AdminArea admin_{store_, files_, history_file_, options_};
  CatalogArea catalog_{store_, tables_, options_.query_limits};
  HistoryArea history_{shapes_, tickets_, metrics_};
  PlanningArea planning_{planner_, history_, metrics_, PlanCache(options_.plan_cache_bytes)};
  StatisticsArea statistics_{store_, tables_, planner_, feedback_, metrics_, options_};
  StatementsArea statements_{store_,   tables_,  executor_,     planner_,    statistics_,
                             metrics_, options_, planner_pool_, writer_pool_};
  Reception reception_{
      options_, keyring_, metrics_, {writer_pool_, catalog_pool_, reports_pool_, planner_pool_}};

  // Whatever has threads comes last, so that it stops before the parts that it uses are destroyed.
  exec::Executor executor_;
  WorkPool writer_pool_;
  WorkPool catalog_pool_;
  WorkPool reports_pool_;
  WorkPool sampler_pool_;  // plans the queries whose tables have to be sampled first
  WorkPool planner_pool_;
};

}  // namespace sextant::server
