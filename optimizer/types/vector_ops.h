#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

#include "optimizer/types/vector.h"

// The operations on key columns that joins, groupings, sorts and motions share. Vectors may have
// any encoding. Two vectors that are compared must have the same representation.

namespace sextant {

// Writes a hash for each row. All its bits are well mixed, and it is the same in every process.
// Equal values hash alike, and so do NULLs, equal integers of any width, and equal decimals of one
// scale.
void hash_column(const Vector& column, uint64_t* hashes);
// Mixes a further key column into the hashes.
void add_to_hashes(const Vector& column, uint64_t* hashes);
// Both of the above, over any number of columns of `size` rows.
void hash_columns(std::span<const Vector> columns, size_t size, uint64_t* hashes);

// The segment to which a row with this hash belongs. The hash is mixed again, so the rows of one
// segment still vary in every bit of the original hash.
constexpr uint32_t segment_of(uint64_t hash, uint32_t segments) {
  const uint64_t mixed = ((hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9) >> 32;
  return static_cast<uint32_t>((mixed * segments) >> 32);
}

// Compares two rows in ascending order. NULL equals NULL, and sorts last.
std::weak_ordering compare_rows(const Vector& a, size_t a_row, const Vector& b, size_t b_row);

// Clears `equal[i]` where row `a_rows[i]` of `a` is distinct from row `b_rows[i]` of `b`.
void clear_distinct(const Vector& a, Selection a_rows, const Vector& b, Selection b_rows,
                    uint8_t* equal);

// Selects the rows among `rows` that are not NULL, and writes their numbers to `out`. `out` may be
// the array behind `rows`.
Selection select_valid(const Vector& vector, Selection rows, uint32_t* out);

}  // namespace sextant
