#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/data/integers.h"
#include "exec/data/memory.h"
#include "exec/data/order_code.h"

namespace sextant::exec {

// A set of integers, held as a bitmap with one bit for each integer of a range.
//
// After number_members() it is also an order-preserving perfect hash: the members 10, 13 and 17 get
// the numbers 0, 1 and 2. It takes 1.5 bits for each integer of the range, so it stays in the CPU's
// cache where a hash table would not.
class IntegerSet {
 public:
  // Whether an IntegerSet is better than a hash table for `count` values that lie in the range.
  static bool suits(CodeRange range, size_t count);

  IntegerSet(CodeRange range, MemoryBudget& budget);

  // Adds the column's values, which must lie in the range. NULLs are skipped.
  void insert(const Vector& column);
  // Returns those of `rows` whose value is a member. See select_where for `out`.
  Selection select(const Vector& column, Selection rows, uint32_t* out) const;

  // Prepares for number(), and returns the number of members. Call it after the last insert().
  size_t number_members();
  // Sets `numbers[i]` to how many members are less than the value in row `rows[i]`, which must be a
  // member.
  void number(const Vector& column, Selection rows, uint32_t* numbers) const;

 private:
  static constexpr uint64_t kWordBits = 64;

  int64_t base_;
  // The number of integers in the range. The bit at this index is never set, and lookups of values
  // outside the range are sent to it.
  uint64_t width_;
  Reservation reservation_;
  std::vector<uint64_t> words_;
  std::vector<uint32_t> members_before_;  // for each word, the count of members in earlier words
  bool full_ = false;
};

}  // namespace sextant::exec
