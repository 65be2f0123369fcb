#pragma once

#include <cstdint>
#include <span>

#include "optimizer/types/vector.h"

// The hash of distinct sketches. Clients compute it too and the store keeps it, so it never
// changes: XXH3 (64 bits, seed 0) of a value's bytes, as docs/reference/statistics.md gives them.

namespace sextant {

uint64_t sketch_hash(const Value& value);
uint64_t sketch_hash(std::string_view text);

// Writes a hash for each row. The hash of a NULL row is unspecified.
void sketch_hashes(const Vector& column, std::span<uint64_t> hashes);

// Hashes a combination of values. `first` is the hash of the values so far, and `second` is the
// hash of the next one.
uint64_t sketch_hash(uint64_t first, uint64_t second);

}  // namespace sextant
