#include "optimizer/ir/planning_meter.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/ir/plan_context.h"

namespace sextant {
namespace {

constexpr uint64_t kStepsOfOneSpeculation = uint64_t{1} << 24U;
// Once a stage has spent this many steps on speculation, each further evaluation is abandoned at
// its first check. A small evaluation finishes before any check.
constexpr uint64_t kSpeculativeStepsOfOneStage = uint64_t{1} << 28U;
constexpr size_t kBytesOfOneSpeculation = size_t{16} << 20U;

[[noreturn]] void give_up() {
  throw Error(ErrorCode::ResourceExhausted, "an expression is too much work to try while planning");
}

}  // namespace

PlanningMeter::PlanningMeter(const PlanContext& context) : context_(context) {}

void PlanningMeter::check(uint64_t /*steps*/) { context_.check_cancelled(); }

void PlanningMeter::charge(size_t bytes) {
  const size_t limit = context_.builder.limits().planning_bytes;
  if (bytes_ + bytes > limit) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("planning needs more than ", limit >> 20U, " MB; use shorter values"));
  }
  bytes_ += bytes;
}

SpeculationMeter::SpeculationMeter()
    : planning_(dynamic_cast<PlanningMeter*>(meter_in_force())),
      steps_left_(kStepsOfOneSpeculation),
      bytes_left_(kBytesOfOneSpeculation) {
  if (planning_ == nullptr) return;
  if (planning_->speculative_steps_ > kSpeculativeStepsOfOneStage) steps_left_ = 0;
  bytes_left_ = std::min(bytes_left_, planning_->context_.builder.limits().planning_bytes / 4);
}

void SpeculationMeter::check(uint64_t steps) {
  if (planning_ != nullptr) {
    planning_->speculative_steps_ += std::min(steps, steps_left_);
    planning_->check(steps);
  }
  if (steps > steps_left_) {
    steps_left_ = 0;
    give_up();
  }
  steps_left_ -= steps;
}

void SpeculationMeter::charge(size_t bytes) {
  if (bytes > bytes_left_) give_up();
  bytes_left_ -= bytes;
}

}  // namespace sextant
