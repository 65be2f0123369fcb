#include "optimizer/ir/arena.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "optimizer/types/error.h"
#include "optimizer/types/work_meter.h"

namespace sextant {

Arena::~Arena() {
  for (const Cleanup* cleanup = cleanups_; cleanup != nullptr; cleanup = cleanup->next) {
    cleanup->destroy(cleanup->first, cleanup->count);
  }
}

void Arena::charge(size_t bytes) {
  count_work(bytes);
  reserved_ += bytes;
  if (reserved_ > limit_) {
    throw Error(ErrorCode::ResourceExhausted,
                absl::StrCat("planning needs more than ", limit_ >> 20, " MB; split the query"));
  }
}

void Arena::add_block(size_t bytes) {
  // A block is small enough that malloc does not ask the kernel for fresh pages.
  constexpr size_t kBlockBytes = size_t{32} << 10;
  const size_t size = std::max(bytes, kBlockBytes);
  charge(size);
  blocks_.push_back(std::make_unique_for_overwrite<std::byte[]>(size));
  free_ = {blocks_.back().get(), size};
}

}  // namespace sextant
