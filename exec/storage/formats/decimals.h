#pragma once

#include <cstdint>

namespace sextant {

// How decimals are exported to Arrow. Wide uses 128 bits, which every Arrow reader supports. Narrow
// uses 64 bits where that is enough, and is for data that only Sextant reads.
enum class Decimals : uint8_t { Wide, Narrow };

}  // namespace sextant
