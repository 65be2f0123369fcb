#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

#include "optimizer/types/vector.h"

// What joins, groupings, sorts and motions do with keys. Vectors may have any encoding; two that
// are compared have one representation.

namespace sextant {

// Writes a hash for each row, good in all its bits and the same in every process. Equal values hash
// alike, and so do NULLs, equal integers of any width, and equal decimals of one scale.
void hash_column(const Vector& column, uint64_t* hashes);
// Mixes a further key column into the hashes.
void add_to_hashes(const Vector& column, uint64_t* hashes);
// Both of the above, over any number of columns of `size` rows.
void hash_columns(std::span<const Vector> columns, size_t size, uint64_t* hashes);

// Where a row with this hash belongs. The rows of one segment still vary in every bit of the hash.
constexpr uint32_t segment_of(uint64_t hash, uint32_t segments) {
  const uint64_t mixed = ((hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9) >> 32;
  return static_cast<uint32_t>((mixed * segments) >> 32);
}

// Ascending order, in which NULL equals NULL and is the greatest.
std::weak_ordering compare_rows(const Vector& a, size_t a_row, const Vector& b, size_t b_row);

// Clears `equal[i]` where row `a_rows[i]` of `a` is distinct from row `b_rows[i]` of `b`.
void clear_distinct(const Vector& a, Selection a_rows, const Vector& b, Selection b_rows,
                    uint8_t* equal);

// Those of `rows` that are not NULL, written to `out`, which may be where `rows` is.
Selection select_valid(const Vector& vector, Selection rows, uint32_t* out);

}  // namespace sextant
