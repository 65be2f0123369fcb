#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>

namespace sextant {

struct ReleaseBlock {
  void operator()(std::byte* block) const {
    if (source != nullptr) return source->deallocate(block, size);
    std::default_delete<std::byte[]>()(block);
  }

  std::pmr::memory_resource* source = nullptr;
  size_t size = 0;
};

using ByteBlock = std::unique_ptr<std::byte[], ReleaseBlock>;

// Uninitialized bytes from `source`, or from the heap if that is null.
inline ByteBlock allocate_block(size_t size, std::pmr::memory_resource* source) {
  void* block = source != nullptr ? source->allocate(size) : new std::byte[size];
  return {static_cast<std::byte*>(block), {source, size}};
}

}  // namespace sextant
