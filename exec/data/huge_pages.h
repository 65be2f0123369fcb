#pragma once

#include <memory_resource>

#include "optimizer/types/byte_block.h"

namespace sextant::exec {

// Memory for large blocks that are filled at once, such as decoded columns and hash tables. They
// are fresh from the kernel, and faulting them in by pages of 4 kB takes longer than filling them.
// So they are laid end to end in huge pages. Each goes back to the kernel as soon as it is freed.
// Threads may share it.
std::pmr::memory_resource* huge_pages();

// A large block is not cleared here, but by the kernel, on the threads that first touch its pages.
ByteBlock zeroed_block(size_t bytes);

}  // namespace sextant::exec
