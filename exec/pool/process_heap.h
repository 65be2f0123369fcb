#pragma once

#include <cstddef>
#include <cstdint>

// malloc keeps freed memory that it cannot reuse for large blocks or for other threads, so a
// process can outgrow its memory limit while its queries stay within it. These functions make
// malloc return such memory to the system. They affect the whole process.

namespace sextant::exec {

// malloc gives each thread a heap of its own, and keeps up to 64 MB free at the end of each, where
// trimming does not reach. After this call, the ends of `threads` heaps together take at most an
// eighth of the limit. Call it once, when the process starts.
void limit_free_heap_ends(size_t memory_limit, uint32_t threads);

// Trims the heap if `wanted_bytes` more would take resident memory a tenth past the limit. The
// margin is there because faulting trimmed memory back in is slow.
void trim_heap_for(size_t wanted_bytes, size_t memory_limit);

}  // namespace sextant::exec
