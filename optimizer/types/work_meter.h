#pragma once

#include <cstddef>
#include <cstdint>

// How long-running code stays within its request's deadline and memory limit.
//
// A SQL function is a plain C++ function that knows nothing of the request, yet one call such as
// repeat('a', 100000000) can take a second and 100 MB. So whoever runs a request puts a meter in
// force on the thread, and the code below it reports to that meter. With none, nothing is limited.

namespace sextant {

class WorkMeter {
 public:
  virtual ~WorkMeter() = default;

  // Is told of the steps taken since its last call. Throws to stop the work.
  virtual void check(uint64_t steps) = 0;
  // Throws ResourceExhausted, and then has charged nothing.
  virtual void charge(size_t bytes) = 0;
  virtual void release(size_t bytes) = 0;
};

// Null if there is none.
WorkMeter* meter_in_force();

// Puts a meter in force on this thread for as long as it lives.
class MeterScope {
 public:
  explicit MeterScope(WorkMeter& meter);
  MeterScope(const MeterScope&) = delete;
  MeterScope& operator=(const MeterScope&) = delete;
  ~MeterScope();

 private:
  WorkMeter* outer_meter_;
  uint64_t outer_steps_;
};

// Those that the meter has not been told of yet.
inline constinit thread_local uint64_t unchecked_steps = 0;

// Throws if the work should stop.
void check_work();

// A step is about one byte read, or one row in a tight loop. Count them before taking them.
inline void count_work(uint64_t steps) {
  constexpr uint64_t kStepsBetweenChecks = 1U << 16U;
  unchecked_steps += steps;
  if (unchecked_steps >= kStepsBetweenChecks) check_work();
}

// Throws ResourceExhausted if there is no room for a temporary of this size.
void check_room(size_t bytes);

// Memory that counts against the meter in force at its first use, which must outlive it.
class MemoryCharge {
 public:
  MemoryCharge() = default;
  MemoryCharge(const MemoryCharge&) = delete;
  MemoryCharge& operator=(const MemoryCharge&) = delete;
  ~MemoryCharge();

  void resize(size_t bytes);

 private:
  WorkMeter* meter_ = nullptr;
  size_t bytes_ = 0;
};

// Owners of strings account for them after each batch. That is too late if the batch repeats one
// string of 1 MB in 2,048 rows. While a guard lives, the blocks that string heaps take on its
// thread are charged before they are allocated. The charge lasts until the outermost guard ends,
// and the meter in force must not change before then.
class HeapGuard {
 public:
  HeapGuard();
  HeapGuard(const HeapGuard&) = delete;
  HeapGuard& operator=(const HeapGuard&) = delete;
  ~HeapGuard();

  static void before_allocating(size_t bytes);
};

}  // namespace sextant
