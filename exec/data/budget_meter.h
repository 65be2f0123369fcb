#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <utility>

#include "exec/data/memory.h"
#include "optimizer/types/work_meter.h"

namespace sextant::exec {

// Charges the memory that expressions allocate for their values to a MemoryBudget. Threads may
// share it.
class BudgetMeter final : public WorkMeter {
 public:
  // `check` throws to stop the work.
  BudgetMeter(MemoryBudget& budget, std::function<void()> check)
      : budget_(budget), check_(std::move(check)) {}

  void check(uint64_t /*steps*/) override { check_(); }
  void charge(size_t bytes) override {
    raise_to(most_wanted_, held_ + bytes);
    budget_.charge(bytes);
    held_ += bytes;
  }
  void release(size_t bytes) override {
    held_ -= bytes;
    budget_.release(bytes);
  }

  // Returns the most bytes that were held at once since the last call. A charge that was refused
  // counts too.
  size_t take_most_wanted() { return most_wanted_.exchange(0); }

 private:
  MemoryBudget& budget_;
  std::function<void()> check_;
  std::atomic<size_t> held_ = 0;
  std::atomic<size_t> most_wanted_ = 0;
};

}  // namespace sextant::exec
