#include "exec/pool/process_heap.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace sextant::exec {
namespace {

size_t resident_bytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace

void limit_free_heap_ends(size_t memory_limit, uint32_t threads) {
  constexpr size_t kDefaultEndBytes = size_t{64} << 20U;
  constexpr int kLargestHeapBlock = 32 << 20;
  const size_t end_bytes = memory_limit / 8 / std::max(threads, 1U);
  if (end_bytes >= kDefaultEndBytes) return;
  // Setting M_TRIM_THRESHOLD stops malloc from raising M_MMAP_THRESHOLD as it sees large blocks. So
  // that is set here to the highest value that malloc would have chosen.
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(end_bytes));
  mallopt(M_MMAP_THRESHOLD, kLargestHeapBlock);
}

void trim_heap_for(size_t wanted_bytes, size_t memory_limit) {
  if (resident_bytes() + wanted_bytes >= memory_limit + (memory_limit / 10)) malloc_trim(0);
}

}  // namespace sextant::exec
