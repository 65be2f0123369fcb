#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

namespace sextant::server {

inline constexpr int kMaxRequestBytes = 64 << 20;

struct Options {
  std::filesystem::path data_dir;
  std::string listen;   // HOST:PORT; empty: reachable only from this process
  std::string metrics;  // HOST:PORT; empty: not served
  uint32_t planner_threads = std::max(1U, std::thread::hardware_concurrency());
  uint32_t executor_threads = planner_threads;
  uint32_t max_running = 8;                          // queries in the executor
  uint32_t max_queued = 256;                         // requests that wait, in each pool
  uint64_t memory_limit = uint64_t{4} << 30U;        // bytes, for the executor
  uint64_t spill_limit = uint64_t{64} << 30U;        // bytes of disk, likewise
  std::vector<std::filesystem::path> allowed_roots;  // of the locations that it may read
  double refresh_seconds = 0;  // between checks of tables' statistics; 0: never
};

}  // namespace sextant::server
