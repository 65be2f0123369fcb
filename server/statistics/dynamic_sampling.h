#pragma once

#include <absl/container/flat_hash_map.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "optimizer/ir/plan_context.h"
#include "server/access/caller.h"
#include "server/options.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// Supplies statistics for a table that has none, by sampling its files when a query is planned, if
// the server may read them. The results are kept in memory for a while, and never stored. Any
// thread may call this.
class DynamicSampling {
 public:
  // Whether prepare() would have to read files.
  bool would_read(const PlanContext& context, const Options& options);
  // Gives the context statistics for those of its query's tables that have none.
  void prepare(const Caller& caller, PlanContext& context, Store& store, const Options& options);

 private:
  using Clock = std::chrono::steady_clock;

  struct Sampled {
    std::shared_ptr<const TableStatistics> statistics;
    std::shared_ptr<const TableStatistics> coarse;
    std::string failure;                 // why sampling failed, if those two are null
    std::shared_ptr<const Table> table;  // as it was declared when it was sampled
    Clock::time_point at;
  };

  std::optional<Sampled> recent(const Table& table);
  void keep(const Table& table, Sampled sampled);

  std::mutex mutex_;
  absl::flat_hash_map<uint64_t, Sampled> by_table_;
};

}  // namespace sextant::server
