#include "exec/data/integer_set.h"

#include <algorithm>

#include "optimizer/types/vector_ops.h"

namespace sextant::exec {

bool IntegerSet::suits(CodeRange range, size_t count) {
  constexpr uint64_t kMaxBits = uint64_t{1} << 31U;
  constexpr uint64_t kBitsInCache = uint64_t{1} << 23U;
  // A bitmap that does not fit in the CPU's cache must be no larger than a hash table. One that
  // fits may be sparser, as long as clearing it is quick for this many values.
  const uint64_t affordable = std::max(count * 128, std::min(kBitsInCache, count << 17U));
  return !range.empty() && distance_from(range.low, range.high) < std::min(affordable, kMaxBits);
}

IntegerSet::IntegerSet(CodeRange range, MemoryBudget& budget)
    : base_(range.low),
      width_(distance_from(range.low, range.high) + 1),
      reservation_(budget, ((width_ / kWordBits) + 1) * (sizeof(uint64_t) + sizeof(uint32_t))),
      words_((width_ / kWordBits) + 1) {}

void IntegerSet::insert(const Vector& column) {
  with_integers(column, [&column, words = words_.data(), base = base_](auto at) {
    const bool nullable = column.may_have_nulls();
    for (size_t row = 0, size = column.size(); row < size; ++row) {
      if (nullable && column.is_null(row)) continue;
      const uint64_t place = distance_from(base, at(row));
      words[place / kWordBits] |= uint64_t{1} << (place % kWordBits);
    }
  });
}

Selection IntegerSet::select(const Vector& column, Selection rows, uint32_t* out) const {
  if (full_) {
    return select_in_range(column, {base_, base_ + static_cast<int64_t>(width_ - 1)}, rows, out);
  }
  rows = with_integers(column, [&](auto at) {
    return select_where(
        rows, out, [at, words = words_.data(), base = base_, width = width_](uint32_t row) {
          const uint64_t place = std::min(distance_from(base, at(row)), width);
          return (words[place / kWordBits] & (uint64_t{1} << (place % kWordBits))) != 0;
        });
  });
  return column.may_have_nulls() ? select_valid(column, rows, out) : rows;
}

size_t IntegerSet::number_members() {
  members_before_.resize(words_.size());
  uint32_t count = 0;
  for (size_t i = 0; i < words_.size(); ++i) {
    members_before_[i] = count;
    count += std::popcount(words_[i]);
  }
  full_ = count == width_;
  return count;
}

void IntegerSet::number(const Vector& column, Selection rows, uint32_t* numbers) const {
  with_integers(column, [=, this, base = base_](auto at) {
    if (full_) {
      for (size_t i = 0; i < rows.size(); ++i) {
        numbers[i] = static_cast<uint32_t>(distance_from(base, at(rows[i])));
      }
      return;
    }
    const uint64_t* words = words_.data();
    const uint32_t* before = members_before_.data();
    for (size_t i = 0; i < rows.size(); ++i) {
      const uint64_t place = distance_from(base, at(rows[i]));
      const uint64_t lesser = (uint64_t{1} << (place % kWordBits)) - 1;
      numbers[i] = before[place / kWordBits] + std::popcount(words[place / kWordBits] & lesser);
    }
  });
}

}  // namespace sextant::exec
