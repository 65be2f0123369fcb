#pragma once

#include "exec/pool/executor.h"
#include "server/catalog/owned_tables.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/planning/query_planner.h"
#include "server/statistics/statistics_area.h"
#include "server/work_pool.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// What the calls of the Query service use to run statements and loads.
struct StatementsArea {
  Store& store;
  OwnedTables& tables;
  exec::Executor& executor;
  QueryPlanner& planner;
  StatisticsArea& statistics;
  Metrics& metrics;
  const Options& options;
  WorkPool& planner_pool;
  WorkPool& writer_pool;
};

}  // namespace sextant::server
