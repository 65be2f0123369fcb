#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "server/access/caller.h"
#include "server/statistics/location.h"
#include "server/statistics/statistics_area.h"
#include "server/work_pool.h"

namespace sextant::server {

// Whether the table is owned, or has a location under one of the allowed roots.
bool is_readable(const Table& table, const Options& options);

// Throws InvalidArgument if statistics would be dated well after `now`, which is the request's own.
// Only an administrator, who may be simulating a later day, can set that ahead of the clock.
void check_date(const Caller& caller, int64_t observed_at, int64_t now);

// Collects the table's statistics as of the context's `now`, and gives how many files it read. An
// owned table's are collected on the writer's thread alone. Throws FailedPrecondition for a table
// that is not readable.
Collected collect_statistics(StatisticsArea& area, const PlanContext& context, const Table& table,
                             const std::string& source);
// Collects statistics on behalf of a caller. An error quotes no value that the caller may not read.
Collected collect_for(const Caller& caller, StatisticsArea& area, const PlanContext& context,
                      const Table& table, const std::string& source);

// Stores the row count of a table that has statistics, unless it would tell nothing new.
void report_count(Store& store, const Table& table, double rows, int64_t now);

// Keeps fresh the statistics of the tables that the server can read. A timer has it check each of
// them in turn, on a thread of its own. All that it needs to know is stored with the statistics, so
// after a restart it goes on where it was.
class Refresher {
 public:
  Refresher(StatisticsArea& area, WorkPool& writer_pool);
  // Interrupts the check that is under way.
  ~Refresher();

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
