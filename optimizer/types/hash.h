#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "optimizer/types/ordering.h"
#include "optimizer/types/string_ref.h"

// Hash functions for the C++ types that hold SQL values. Equal values have equal hashes, even if
// they are integers of different widths.

namespace sextant {

inline constexpr uint64_t kNullHash = 0x2545f4914f6cdd1d;

constexpr uint64_t mix_bits(uint64_t bits) {
  constexpr uint64_t kMultiplier = 0xd6e8feb86659fd93;
  bits = (bits ^ (bits >> 32)) * kMultiplier;
  bits = (bits ^ (bits >> 32)) * kMultiplier;
  return bits ^ (bits >> 32);
}

constexpr uint64_t combine_hashes(uint64_t earlier, uint64_t next) {
  return (std::rotl(earlier, 23) * 0x9e3779b97f4a7c15) ^ next;
}

uint64_t hash_bytes(std::string_view bytes);

constexpr uint64_t hash_of(int64_t value) { return mix_bits(value); }
constexpr uint64_t hash_of(int32_t value) { return hash_of(int64_t{value}); }
constexpr uint64_t hash_of(uint8_t value) { return hash_of(int64_t{value}); }
constexpr uint64_t hash_of(Int128 value) {
  const auto low = static_cast<int64_t>(value);
  // `excess` is zero if the value fits in 64 bits. Zero mixes to zero, so the hash then equals that
  // of the int64_t.
  const auto excess = static_cast<uint64_t>(value >> 64) - static_cast<uint64_t>(low >> 63);
  return combine_hashes(mix_bits(excess), hash_of(low));
}
inline uint64_t hash_of(double value) {
  if (std::isnan(value)) value = std::numeric_limits<double>::quiet_NaN();
  return mix_bits(std::bit_cast<uint64_t>(value == 0 ? 0.0 : value));
}
constexpr uint64_t hash_of(Interval value) { return hash_of(length_in_micros(value)); }
inline uint64_t hash_of(const StringRef& value) {
  if (!value.is_inline()) return hash_bytes(value.view());
  return mix_bits(combine_hashes(value.head(), value.tail() * 0xc2b2ae3d27d4eb4f));
}

}  // namespace sextant
