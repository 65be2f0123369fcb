#pragma once

#include <cstdint>

namespace sextant {

enum class Direction : uint8_t {
  Ascending,
  Descending,
  Clustered,  // equal values are adjacent, in no known order; describes data, never asked of a sort
};

}  // namespace sextant
