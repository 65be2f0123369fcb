#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace sextant::exec {

// Threads that run jobs in the order posted, and give way to the rest of the process.
class ThreadPool {
 public:
  using Job = std::move_only_function<void()>;

  explicit ThreadPool(uint32_t threads);
  // Waits for the jobs, and for those that they post.
  ~ThreadPool();

  void post(Job job);
  // Posts the job at that time, unless the handle has been let go by then. No handle outlives the
  // pool.
  std::shared_ptr<void> post_at(std::chrono::steady_clock::time_point time, Job job);
  // For a job that will not end soon: one more thread takes jobs until the handle is let go.
  std::shared_ptr<void> add_stand_in();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::exec
