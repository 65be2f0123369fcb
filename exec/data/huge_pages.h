#pragma once

#include <memory_resource>

#include "optimizer/types/byte_block.h"

namespace sextant::exec {

// An allocator for large blocks that are filled at once, such as decoded columns and hash tables.
// Such blocks come fresh from the kernel, and faulting them in 4 kB at a time takes longer than
// filling them. So blocks of 1 MB or more are laid end to end in huge pages, and each goes back to
// the kernel as soon as it is freed. Threads may share the allocator.
std::pmr::memory_resource* huge_pages();

// Allocates a block of zeros. A large block is not cleared here: the kernel zeroes each page on the
// thread that first touches it.
ByteBlock zeroed_block(size_t bytes);

}  // namespace sextant::exec
