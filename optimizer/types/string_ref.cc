#include "optimizer/types/string_ref.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/error.h"
#include "optimizer/types/work_meter.h"

namespace sextant {

void check_string_size(size_t bytes) {
  if (bytes <= kMaxStringBytes) return;
  throw Error(ErrorCode::ResourceExhausted,
              absl::StrCat("a string may hold at most ", kMaxStringBytes >> 20, " MiB"));
}

void StringHeap::clear() {
  used_ = 0;
  if (blocks_.size() <= 1) return;
  blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  blocks_.back().size_of_earlier_blocks = 0;
}

size_t StringHeap::memory_bytes() const {
  return blocks_.empty() ? 0 : blocks_.back().size_of_earlier_blocks + blocks_.back().size;
}

void StringHeap::add_block(size_t bytes) {
  constexpr size_t kSmallestBlock = 256;
  constexpr size_t kLargestUsualBlock = size_t{1} << 20;
  check_string_size(bytes);
  const size_t held = memory_bytes();
  const size_t size = std::max(bytes, std::clamp(2 * held, kSmallestBlock, kLargestUsualBlock));
  HeapGuard::before_allocating(size);
  blocks_.push_back({allocate_block(size, memory_), size, held});
  used_ = 0;
}

}  // namespace sextant
