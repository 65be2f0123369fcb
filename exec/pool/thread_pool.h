#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace sextant::exec {

// Runs jobs in the order posted, on threads of lower priority than the rest of the process.
class ThreadPool {
 public:
  using Job = std::move_only_function<void()>;

  explicit ThreadPool(uint32_t threads);
  // Waits for the jobs, and for those that they post.
  ~ThreadPool();

  void post(Job job);
  // Posts the job at `time`. Destroying the returned handle before then cancels it. The handle must
  // not outlive the pool.
  std::shared_ptr<void> post_at(std::chrono::steady_clock::time_point time, Job job);
  // Adds a thread to make up for one that a long job occupies, until the returned handle is
  // destroyed.
  std::shared_ptr<void> add_stand_in();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::exec
