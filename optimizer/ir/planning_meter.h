#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "optimizer/types/error.h"
#include "optimizer/types/work_meter.h"

namespace sextant {

struct PlanContext;

// While this meter exists, work on its thread stops if the request is cancelled, and computed
// values count against the request's planning memory. Each stage's entry point makes one.
class PlanningMeter final : public WorkMeter {
 public:
  explicit PlanningMeter(const PlanContext& context);

  void check(uint64_t steps) override;
  void charge(size_t bytes) override;
  void release(size_t bytes) override { bytes_ -= bytes; }

 private:
  friend class SpeculationMeter;

  const PlanContext& context_;
  size_t bytes_ = 0;
  uint64_t speculative_steps_ = 0;
  MeterScope scope_{*this};
};

// Limits the work and memory of one optional evaluation: see speculate(). It counts steps and not
// time, so the same request always gets the same plan.
class SpeculationMeter final : public WorkMeter {
 public:
  SpeculationMeter();

  void check(uint64_t steps) override;
  void charge(size_t bytes) override;
  void release(size_t bytes) override { bytes_left_ += bytes; }

 private:
  PlanningMeter* planning_;  // may be null
  uint64_t steps_left_;
  size_t bytes_left_;
  MeterScope scope_{*this};
};

// Evaluates something that would only improve the plan, such as a constant to fold or a filter on
// a sample. Gives an empty result if that fails or is too much work: the engine then computes it.
template <typename Work>
std::invoke_result_t<Work> speculate(const Work& work) {
  try {
    const SpeculationMeter meter;
    return work();
  } catch (const Error&) {
    // Throws again if the error was the request's cancellation.
    check_work();
    return {};
  }
}

}  // namespace sextant
