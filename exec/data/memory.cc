#include "exec/data/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <format>
#include <new>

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

void prefer_huge_pages(void* block, size_t bytes) {
  // malloc maps a block this large by itself, so the advice does not outlive it.
  constexpr size_t kAlwaysMapped = size_t{32} << 20U;
  if (bytes < kAlwaysMapped) return;
  if (std::align(getpagesize(), 1, block, bytes) != nullptr) madvise(block, bytes, MADV_HUGEPAGE);
}

ZeroedWords zeroed_words(size_t count) {
  ZeroedWords words(static_cast<uint64_t*>(std::calloc(count, sizeof(uint64_t))));
  if (!words) throw std::bad_alloc();
  prefer_huge_pages(words.get(), count * sizeof(uint64_t));
  return words;
}

}  // namespace sextant::exec
