#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include <vector>
#include "exec/pipeline/pipeline.h"
#include "exec/pipeline/query_context.h"

// A query is a list of steps. One runs at a time, as tasks that share its work.

namespace sextant::exec {

using Clock = std::chrono::steady_clock;

inline uint64_t nanos_since(Clock::time_point start) {
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

enum class Progress : uint8_t {
  Yielded,  // run it again when others have had their turn
  Parked,   // run it again when the query is woken
  Done,
};

class Task {
 public:
  virtual ~Task() = default;

  // Works until about the time `until`. It never blocks.
  virtual Progress run(Clock::time_point until) = 0;
};

class Step {
 public:
  virtual ~Step() = default;

  // Called when the earlier steps have ended. Returns how many tasks could share the work.
  virtual size_t start() = 0;
  virtual std::unique_ptr<Task> make_task() = 0;
  // Called before start(). Returns further steps, which run right after this one.
  virtual std::vector<std::unique_ptr<Step>> successors() { return {}; }
};

// Calls `work` for each number below `count()`, and charges the time to the node.
std::unique_ptr<Step> make_parallel_step(QueryContext& context, uint32_t node,
                                         std::function<size_t()> count,
                                         std::function<void(size_t)> work);

// A step with no work of its own. It calls `steps` when its turn comes, so the steps that follow
// can depend on earlier results, such as whether an input has spilled.
std::unique_ptr<Step> make_late_step(std::function<std::vector<std::unique_ptr<Step>>()> steps);

// A step that runs a pipeline into a sink. Pipelines that feed the same sink share the counter
// `next_sequence`, so that their morsels are numbered as one sequence.
std::unique_ptr<Step> make_pipeline_step(QueryContext& context, Pipeline pipeline, Sink sink,
                                         std::shared_ptr<uint64_t> next_sequence);

}  // namespace sextant::exec
