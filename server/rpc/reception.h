#pragma once

#include <atomic>
#include <cstdint>

#include "server/access/keyring.h"
#include "server/metrics.h"
#include "server/options.h"
#include "server/work_pool.h"
#include "statsstore/store/published.h"

namespace sextant::server {

// The thread pools among which the services divide their calls.
struct Pools {
  // Runs statements that write, and other work that may take long. Each task has a thread to
  // itself, and waits only for its write locks.
  WorkPool& writer;
  // Runs other work that waits for the disk: catalog calls, pushes and the batches of a load.
  WorkPool& catalog;
  // Takes reports of runs and rows. Their callers wait, so no long task may hold them up.
  WorkPool& reports;
  // Runs work that never waits.
  WorkPool& planner;
};

// What every RPC uses to admit a request, hand it to a thread, and count its outcome.
struct Reception {
  const Options& options;
  Published<Keyring>& keyring;  // holds null if there is no access file
  Metrics& metrics;
  Pools pools;
  std::atomic<uint32_t> open_requests = 0;
};

}  // namespace sextant::server
