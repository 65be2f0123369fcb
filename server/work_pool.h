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
  // With `max_threads` above `threads`, it adds a thread whenever a task would have to wait.
  WorkPool(std::string name, uint32_t threads, size_t max_queued, uint32_t max_threads = 0);
  // Finishes what is queued.
  ~WorkPool();

  // Throws ResourceExhausted if the queue is full. The task must not throw.
  void post(std::move_only_function<void()> task);
  // For a later step of a request that has been admitted: never refused.
  void post_admitted(std::move_only_function<void()> task);

  const std::string& name() const;
  size_t queued() const;
  bool runs_this_thread() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

// Thrown by a request that turns out to need the disk or the network, before it has changed
// anything. Whoever runs it starts it again on this pool.
struct StartAgainOn : std::exception {
  explicit StartAgainOn(WorkPool& other) : pool(&other) {}

  WorkPool* pool;
};

}  // namespace sextant::server
