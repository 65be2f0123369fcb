#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <string>

namespace sextant::server {

// A bounded queue and the threads that serve it, each with a stack deep enough for planning.
class WorkPool {
 public:
  // If `max_threads` exceeds `threads`, the pool adds a thread, up to that limit, whenever a task
  // would otherwise have to wait.
  WorkPool(std::string name, uint32_t threads, size_t max_queued, uint32_t max_threads = 0);
  // Waits for the queued tasks to finish.
  ~WorkPool();

  // Throws ResourceExhausted if the queue is full. The task must not throw.
  void post(std::move_only_function<void()> task);
  // Posts a later step of a request that has already been admitted. It ignores the queue's limit.
  void post_admitted(std::move_only_function<void()> task);

  const std::string& name() const;
  size_t queued() const;
  bool runs_this_thread() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// Thrown by a request that turns out to need the disk or the network, before it has changed
// anything. The code that runs the request catches this, and restarts the request on `pool`.
struct StartAgainOn : std::exception {
  explicit StartAgainOn(WorkPool& other) : pool(&other) {}

  WorkPool* pool;
};

}  // namespace sextant::server
