#pragma once

#include <cstdint>

namespace sextant {

// How decimals are given to Arrow. Every reader takes 128 bits. Narrow ones have 64 where that is
// enough, and are for bytes that only Sextant reads.
enum class Decimals : uint8_t { Wide, Narrow };

}  // namespace sextant
