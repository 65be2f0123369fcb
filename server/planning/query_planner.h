#pragma once

#include <string_view>

#include "server/access/coarse_catalog.h"
#include "server/call.h"
#include "server/options.h"
#include "server/planning/stages.h"
#include "server/statistics/dynamic_sampling.h"
#include "server/statistics/feedback.h"
#include "server/work_pool.h"
#include "statsstore/store/store.h"

namespace sextant::server {

// Connects the optimizer to the server's catalog, feedback and sampling, for every call that plans
// a query. Any thread may call this.
class QueryPlanner {
 public:
  QueryPlanner(Store& store, const Feedback& feedback, const Options& options,
               WorkPool& planner_pool, WorkPool& sampler_pool)
      : store_(store),
        feedback_(feedback),
        options_(options),
        planner_pool_(planner_pool),
        sampler_pool_(sampler_pool) {}

  // Gives the current catalog and feedback, as far as the caller may know them. Planning from these
  // inputs stops when the call is cancelled or its deadline passes.
  PlanningInputs inputs_for(const Call& call, Settings settings, std::string_view engine = {});

  // The catalog version and the feedback that inputs_for() would use now.
  uint64_t catalog_version() const { return store_.snapshot().version(); }
  std::shared_ptr<const LearnedRows> learned_rows(const Caller& caller) const {
    return feedback_.learned_for(caller);
  }

  // Samples the tables that lack statistics, and plans the query. Threads of the planner pool must
  // not wait for files, so on such a thread this throws StartAgainOn if a table has to be read.
  PhysicalPlan plan(const Caller& caller, PlanContext& context, LogicalQuery query,
                    StageClock& clock);

 private:
  Store& store_;
  const Feedback& feedback_;
  const Options& options_;
  WorkPool& planner_pool_;
  WorkPool& sampler_pool_;
  CoarseCatalog coarse_catalog_;
  DynamicSampling sampling_;
};

}  // namespace sextant::server
