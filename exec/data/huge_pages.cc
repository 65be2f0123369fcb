#include "exec/data/huge_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <new>
#include <span>

namespace sextant::exec {
namespace {

// Smaller blocks come from the ordinary heap. Unmapping a block may split a memory mapping in two,
// and a process may have only about 65,000 mappings.
constexpr size_t kSmallestBlock = size_t{1} << 20U;

class HugePages final : public std::pmr::memory_resource {
  static constexpr size_t kRegionBytes = size_t{64} << 20U;

  static size_t in_whole_pages(size_t bytes) {
    const auto page = static_cast<size_t>(getpagesize());
    return (bytes + page - 1) / page * page;
  }

  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    if (bytes < kSmallestBlock) return ::operator new(bytes);
    bytes = in_whole_pages(bytes);
    const std::scoped_lock lock(mutex_);
    if (bytes > unused_.size()) start_region(std::max(bytes, kRegionBytes));
    void* block = unused_.data();
    unused_ = unused_.subspan(bytes);
    return block;
  }

  void do_deallocate(void* block, size_t bytes, size_t /*alignment*/) override {
    if (bytes < kSmallestBlock) return ::operator delete(block);
    munmap(block, in_whole_pages(bytes));
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  void start_region(size_t bytes) {
    void* region = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED) throw std::bad_alloc();
    madvise(region, bytes, MADV_HUGEPAGE);
    if (!unused_.empty()) munmap(unused_.data(), unused_.size());
    unused_ = {static_cast<std::byte*>(region), bytes};
  }

  std::mutex mutex_;
  std::span<std::byte> unused_;  // the rest of the last region
};

}  // namespace

std::pmr::memory_resource* huge_pages() {
  static auto* const kPages = new HugePages();  // never destroyed, so it outlives every block
  return kPages;
}

ByteBlock zeroed_block(size_t bytes) {
  ByteBlock block = allocate_block(bytes, huge_pages());
  if (bytes < kSmallestBlock) std::fill_n(block.get(), bytes, std::byte{0});
  return block;
}

}  // namespace sextant::exec
