#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "optimizer/catalog/limits.h"

namespace sextant::server {

// The paths of PEM files.
struct TlsFiles {
  std::string certificate;  // empty: no TLS
  std::string key;
  std::string client_ca;  // empty: clients need no certificate
};

struct Options {
  std::filesystem::path data_dir;
  std::string listen;   // HOST:PORT; empty: reachable only from this process
  std::string metrics;  // HOST:PORT; empty: not served

  TlsFiles tls;
  std::string access_file;  // empty: whoever connects may do anything
  bool insecure = false;    // may listen beyond loopback without TLS and authentication
  // The folders and s3:// prefixes under which the server may read tables' locations.
  std::vector<std::string> allowed_roots;
  std::filesystem::path backup_root;  // empty: no backups

  uint32_t planner_threads = std::max(1U, std::thread::hardware_concurrency());
  uint32_t executor_threads = planner_threads;
  uint32_t max_requests = 1024;                   // open requests of all kinds
  uint32_t max_running = 8;                       // queries in the executor
  uint32_t max_queued = 256;                      // waiting requests in each pool
  uint32_t max_request_bytes = 64U << 20U;        // the size of one message
  uint64_t memory_limit = uint64_t{4} << 30U;     // bytes, for the executor
  uint64_t spill_limit = uint64_t{64} << 30U;     // bytes of disk, for the executor
  uint64_t history_bytes = uint64_t{160} << 20U;  // memory for the plan history's shapes
  uint64_t plan_cache_bytes = uint64_t{32} << 20U;
  Limits query_limits;

  double refresh_seconds = 0;  // between checks of tables' statistics; 0: never
  double slow_seconds = 1;     // a request that takes longer is logged
  double drain_seconds = 5;    // how long open requests may go on when the server stops
};

}  // namespace sextant::server
