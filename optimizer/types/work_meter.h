#pragma once

#include <cstddef>
#include <cstdint>

// How long-running code stays within its request's deadline and memory limit.
//
// A SQL function is a plain C++ function that knows nothing of the request, yet one call such as
// repeat('a', 100000000) can take a second and 100 MB. So the code that runs a request installs a
// meter on its thread (see MeterScope), and the functions that it calls report to that meter.
// Without a meter, nothing is limited.

namespace sextant {

class WorkMeter {
 public:
  virtual ~WorkMeter() = default;

  // Receives the number of steps taken since the last call. Throws to stop the work.
  virtual void check(uint64_t steps) = 0;
  // Throws ResourceExhausted, without charging anything, if the memory limit would be exceeded.
  virtual void charge(size_t bytes) = 0;
  virtual void release(size_t bytes) = 0;
};

// This thread's meter, or null if it has none.
WorkMeter* meter_in_force();

// Installs a meter on this thread for the lifetime of the scope.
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

// The steps that have not yet been reported to the meter.
inline constinit thread_local uint64_t unchecked_steps = 0;

// Throws if the work should stop.
void check_work();

// A step is about one byte read, or one row in a tight loop. Call this before doing the work.
inline void count_work(uint64_t steps) {
  constexpr uint64_t kStepsBetweenChecks = 1U << 16U;
  unchecked_steps += steps;
  if (unchecked_steps >= kStepsBetweenChecks) check_work();
}

// Throws ResourceExhausted if there is no room for a temporary of this size.
void check_room(size_t bytes);

// An amount of memory that is charged to a meter. It uses the thread's meter at the time of its
// first resize(), and that meter must outlive it.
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
