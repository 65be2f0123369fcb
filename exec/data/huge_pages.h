#pragma once

#include <memory_resource>

namespace sextant::exec {

// Memory for large blocks that are filled at once, such as a decoded column. They are fresh from
// the kernel, and faulting them in by pages of 4 kB takes longer than filling them. So they are
// laid end to end in huge pages. Each goes back to the kernel as soon as it is freed. Threads may
// share it.
std::pmr::memory_resource* huge_pages();

}  // namespace sextant::exec
