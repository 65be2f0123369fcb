#include "optimizer/catalog/sketch_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "optimizer/types/ordering.h"

namespace sextant {
namespace {

static_assert(std::endian::native == std::endian::little);

// Inlined for a known length, XXH3 is a few instructions.
[[gnu::flatten]] uint64_t hash_of(int64_t value) { return XXH3_64bits(&value, sizeof(value)); }
uint64_t hash_of(int32_t value) { return hash_of(int64_t{value}); }
uint64_t hash_of(uint8_t value) { return hash_of(int64_t{value}); }
uint64_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }
uint64_t hash_of(const StringRef& text) { return hash_of(text.view()); }

uint64_t hash_of(Int128 value) {
  const auto narrow = static_cast<int64_t>(value);
  return narrow == value ? hash_of(narrow) : XXH3_64bits(&value, sizeof(value));
}

uint64_t hash_of(Interval value) { return hash_of(length_in_micros(value)); }

uint64_t hash_of(double value) {
  const double canonical = std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
  return hash_of(std::bit_cast<int64_t>(canonical == 0 ? 0.0 : canonical));
}

}  // namespace

uint64_t sketch_hash(const Value& value) {
  if (value.type().id == TypeId::Decimal) return hash_of(value.as_unscaled());
  switch (value.type().representation()) {
    case Representation::Bool: return hash_of(static_cast<uint8_t>(value.as_bool()));
    case Representation::Float64: return hash_of(value.as_floating());
    case Representation::String: return hash_of(std::string_view(value.as_string()));
    case Representation::Interval: return hash_of(value.as_interval());
    default: return hash_of(value.as_integer());
  }
}

uint64_t sketch_hash(std::string_view text) { return hash_of(text); }

void sketch_hashes(const Vector& column, std::span<uint64_t> hashes) {
  visit_representation(column.type().representation(), [&]<typename T>(std::type_identity<T>) {
    for_each_valid<T>(column, [&](size_t row, const T& value) { hashes[row] = hash_of(value); });
  });
}

[[gnu::flatten]] uint64_t sketch_hash(uint64_t first, uint64_t second) {
  const std::array both{first, second};
  return XXH3_64bits(both.data(), sizeof(both));
}

}  // namespace sextant
