#include "exec/data/memory.h"

#include <format>

#include "optimizer/types/error.h"

namespace sextant::exec {

void MemoryBudget::charge(size_t bytes) {
  size_t used = used_ += bytes;
  try {
    // Other threads may take the room that was made before this one sees it.
    for (bool has_more = reclaim_ != nullptr; used > limit_ && has_more;) {
      has_more = reclaim_(used - limit_);
      used = used_;
    }
    if (used > limit_) {
      throw Error(ErrorCode::ResourceExhausted,
                  std::format("out of memory: the {} memory limit of {:.1f} MiB is used up; raise "
                              "it, or join, group and sort fewer rows",
                              owner_, static_cast<double>(limit_) / (1U << 20U)));
    }
    if (parent_ != nullptr) parent_->charge(bytes);
  } catch (...) {
    used_ -= bytes;
    throw;
  }
  size_t peak = peak_;
  while (peak < used && !peak_.compare_exchange_weak(peak, used)) {
  }
}

void MemoryBudget::release(size_t bytes) {
  used_ -= bytes;
  if (parent_ != nullptr) parent_->release(bytes);
}

}  // namespace sextant::exec
