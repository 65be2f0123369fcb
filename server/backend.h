#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include <atomic>
#include "exec/pool/executor.h"
#include "exec/storage/tables/data_files.h"
#include "server/access/keyring.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/statistics/dynamic_sampling.h"
#include "server/statistics/feedback.h"
#include "server/work_pool.h"
#include "statsstore/store/published.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// All that requests share. The pools come last, so that they stop first.
struct Backend {
  explicit Backend(Options server_options);

  std::vector<GaugeReading> read_gauges() const;

  Options options;
  Published<Keyring> keyring;  // null without an access file
  std::atomic<uint32_t> open_requests = 0;
  Store store;
  DataFiles files;
  Metrics metrics;
  // By table id: the rows written since its statistics were collected. Only the writer uses it.
  absl::flat_hash_map<uint64_t, uint64_t> unseen_rows;
  Feedback feedback;
  DynamicSampling sampling;

  exec::Executor executor;
  // One thread, for all that changes owned tables and for every statement that writes: what it
  // reads of them in a snapshot is still so when it commits.
  WorkPool writer;
  // For other work that waits for the disk: catalog calls, pushes, the batches of a load.
  WorkPool catalog;
  // For work that never waits.
  WorkPool planner;
};

}  // namespace sextant::server
