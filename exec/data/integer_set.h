#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/data/integers.h"
#include "exec/data/memory.h"
#include "exec/data/order_code.h"

namespace sextant::exec {

// A bit for each integer of a range. Numbering its members makes it a perfect hash that keeps their
// order and takes two bits for each integer, so that it stays in cache where a hash table would
// not.
class IntegerSet {
 public:
  // Whether it beats hashing for `count` values that lie in the range.
  static bool suits(CodeRange range, size_t count);

  IntegerSet(CodeRange range, MemoryBudget& budget);

  // Skips NULLs. The other values lie in the range.
  void insert(const Vector& column);
  // Those of `rows` that are members, as select_where gives them.
  Selection select(const Vector& column, Selection rows, uint32_t* out) const;

  // After the last insert. Gives the count of members.
  size_t number_members();
  // Writes, for each of `rows`, which are members, how many members are less.
  void number(const Vector& column, Selection rows, uint32_t* numbers) const;

 private:
  static constexpr uint64_t kWordBits = 64;

  int64_t base_;
  uint64_t width_;  // the bit at this place is never set: all that is out of range goes there
  Reservation reservation_;
  std::vector<uint64_t> words_;
  std::vector<uint32_t> members_before_;  // each word
  bool full_ = false;
};

}  // namespace sextant::exec
