#include "exec/data/memory.h"

#include <algorithm>
#include <format>

#include "optimizer/types/error.h"

namespace sextant::exec {

void MemoryBudget::charge(size_t bytes) {
  size_t used = used_ += bytes;
  try {
    // This loops because other threads may take the reclaimed memory before this thread sees it.
    for (bool has_more = relief_.reclaim != nullptr; used > limit_ && has_more;) {
      has_more = relief_.reclaim(used - limit_);
      used = used_;
    }
    // Get the overdraft before reading `used_` again. In the other order, memory that other queries
    // release in between would shrink the overdraft but still count as used.
    const size_t overdraft = used > limit_ && relief_.overdraft ? relief_.overdraft() : 0;
    if (used > limit_ && std::min<size_t>(used, used_) > limit_ + overdraft) {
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
  raise_to(peak_, used);
  if (relief_.granted) relief_.granted(bytes);
}

void MemoryBudget::release(size_t bytes) {
  used_ -= bytes;
  if (parent_ != nullptr) parent_->release(bytes);
}

}  // namespace sextant::exec
