#include "optimizer/types/work_meter.h"

#include <utility>

namespace sextant {
namespace {

// Temporary allocations below this size are not worth reporting to the meter.
constexpr size_t kNegligibleBytes = size_t{256} << 10U;

constinit thread_local WorkMeter* thread_meter = nullptr;

// What this thread's heap guards have seen allocated, and the part of it that is charged.
struct GuardedHeaps {
  uint32_t guards = 0;
  size_t bytes = 0;
  size_t charged = 0;
};
constinit thread_local GuardedHeaps guarded;

}  // namespace

WorkMeter* meter_in_force() { return thread_meter; }

MeterScope::MeterScope(WorkMeter& meter)
    : outer_meter_(std::exchange(thread_meter, &meter)),
      outer_steps_(std::exchange(unchecked_steps, 0)) {}

MeterScope::~MeterScope() {
  thread_meter = outer_meter_;
  unchecked_steps += outer_steps_;
}

void check_work() {
  const uint64_t steps = std::exchange(unchecked_steps, 0);
  if (thread_meter != nullptr) thread_meter->check(steps);
}

void check_room(size_t bytes) {
  if (bytes >= kNegligibleBytes) MemoryCharge().resize(bytes);
}

MemoryCharge::~MemoryCharge() {
  if (bytes_ > 0) meter_->release(bytes_);
}

void MemoryCharge::resize(size_t bytes) {
  if (meter_ == nullptr) meter_ = thread_meter;
  if (meter_ == nullptr) return;
  if (bytes > bytes_) meter_->charge(bytes - bytes_);
  if (bytes < bytes_) meter_->release(bytes_ - bytes);
  bytes_ = bytes;
}

HeapGuard::HeapGuard() { ++guarded.guards; }

HeapGuard::~HeapGuard() {
  if (--guarded.guards > 0) return;
  if (guarded.charged > 0) thread_meter->release(guarded.charged);
  guarded = {};
}

void HeapGuard::before_allocating(size_t bytes) {
  if (guarded.guards == 0 || thread_meter == nullptr) return;
  count_work(bytes);
  guarded.bytes += bytes;
  if (guarded.bytes < kNegligibleBytes) return;
  thread_meter->charge(guarded.bytes - guarded.charged);
  guarded.charged = guarded.bytes;
}

}  // namespace sextant
