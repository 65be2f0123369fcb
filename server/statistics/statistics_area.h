#pragma once

#include "server/catalog/owned_tables.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/planning/query_planner.h"
#include "server/statistics/feedback.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// What the calls of the Statistics service, ANALYZE and the refresher use.
struct StatisticsArea {
  Store& store;
  OwnedTables& tables;
  QueryPlanner& planner;
  Feedback& feedback;
  Metrics& metrics;
  const Options& options;
};

}  // namespace sextant::server
