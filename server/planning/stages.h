#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <string_view>
#include <utility>

#include "optimizer/ir/logical.h"
#include "optimizer/ir/physical.h"
#include "optimizer/ir/plan_context.h"
#include "server/call.h"
#include "server/metrics.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::server {

// Times the stages of planning one query. The first stage begins when the clock is constructed.
class StageClock {
 public:
  // Marks the end of a stage. `stage` must be a string literal.
  void done(std::string_view stage) { ends_.emplace_back(stage, Call::Clock::now()); }
  // The time that all finished stages took together.
  double micros() const {
    return std::chrono::duration<double, std::micro>(ends_.back().second - start_).count();
  }
  // Records each stage's time in the metrics, and gives micros().
  double report(Metrics& metrics) const;

 private:
  Call::Clock::time_point start_ = Call::Clock::now();
  absl::InlinedVector<std::pair<std::string_view, Call::Clock::time_point>, 8> ends_;
};

bool asks_for(const v1::PlanRequest& request, v1::Rendering rendering);
bool asks_for_dump(const v1::PlanRequest& request);

LogicalQuery import_timed(PlanContext& context, std::string_view substrait,
                          std::span<const Value> parameters, StageClock& clock);
LogicalQuery read_query(PlanContext& context, const v1::PlanRequest& request, StageClock& clock);

}  // namespace sextant::server
