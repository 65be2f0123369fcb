#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "exec/pool/executor.h"
#include "exec/storage/tables/data_files.h"
#include "server/access/coarse_catalog.h"
#include "server/access/keyring.h"
#include "server/catalog/write_locks.h"
#include "server/data_directory.h"
#include "server/history/tickets.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/statistics/dynamic_sampling.h"
#include "server/statistics/feedback.h"
#include "server/work_pool.h"
#include "statsstore/history/shape_store.h"
#include "statsstore/store/published.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// By table id, the rows written since its statistics were collected. Threads may share it.
class UnseenRows {
 public:
  uint64_t get(uint64_t table_id) const;
  void set(uint64_t table_id, uint64_t rows);

 private:
  mutable std::mutex mutex_;
  absl::flat_hash_map<uint64_t, uint64_t> rows_;
};

// All that requests share. The pools come last, so that they stop first.
struct Backend {
  explicit Backend(Options server_options);

  std::vector<GaugeReading> read_gauges() const;

  Options options;
  Published<Keyring> keyring;  // null without an access file
  std::atomic<uint32_t> open_requests = 0;
  DirectoryLock directory_lock;
  uint64_t last_file_id_at_start;  // from the proof that has to come before the store opens
  Store store;
  DataFiles files;
  Metrics metrics;
  UnseenRows unseen_rows;
  WriteLocks write_locks;
  CoarseCatalog coarse_catalog;
  HistoryFile history_file;
  ShapeStore shapes;
  Tickets tickets;
  Feedback feedback;
  DynamicSampling sampling;

  exec::Executor executor;
  // For statements that write and other work that may take long. Each has a thread to itself, and
  // waits only in `write_locks`.
  WorkPool writer;
  // For other work that waits for the disk: catalog calls, pushes, the batches of a load.
  WorkPool catalog;
  // For reports of runs and rows, which their callers wait for and nothing long may hold up.
  WorkPool reports;
  // For queries on tables that have to be sampled first.
  WorkPool sampler;
  // For work that never waits.
  WorkPool planner;
};

}  // namespace sextant::server
