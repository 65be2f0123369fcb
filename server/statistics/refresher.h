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

// Throws InvalidArgument if `observed_at` is more than kClockSkewMicros after `now`, the request's
// setting. A `now` ahead of the server's clock is honoured only for an administrator, who may be
// simulating a later day.
void check_date(const Caller& caller, int64_t observed_at, int64_t now);

// Collects the table's statistics, dated at the context's `now`. For an owned table, it must be
// called on the writer pool. Throws FailedPrecondition unless is_readable() holds for the table.
Collected collect_statistics(StatisticsArea& area, const PlanContext& context, const Table& table,
                             const std::string& source);
// Collects statistics on behalf of a caller. An error quotes no value that the caller may not read.
Collected collect_for(const Caller& caller, StatisticsArea& area, const PlanContext& context,
                      const Table& table, const std::string& source);

// Stores the row count of a table that has statistics, unless it would tell nothing new.
void report_count(Store& store, const Table& table, double rows, int64_t now);

// Keeps the statistics of readable tables up to date. On a timer, a background thread checks each
// table in turn. What has been read is recorded with the statistics, so after a restart the
// refresher resumes where it stopped.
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
