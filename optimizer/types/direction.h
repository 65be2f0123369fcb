#pragma once

#include <cstdint>

namespace sextant {

enum class Direction : uint8_t {
  Ascending,
  Descending,
  // Equal values are adjacent, in no known order. This describes data, and is never asked of a
  // sort.
  Clustered,
};

}  // namespace sextant
