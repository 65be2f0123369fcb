#include "optimizer/ir/column_set.h"

namespace sextant {

ColumnSet ColumnSet::range(ColumnId first, size_t count) {
  ColumnSet set;
  if (count == 0) return set;
  const auto last = static_cast<ColumnId>(first + count - 1);
  set.reframe(first / kWordBits, (last / kWordBits) + 1);
  std::fill_n(set.words(), set.count_, ~uint64_t{0});
  set.words()[0] &= ~(bit(first) - 1);
  set.words()[set.count_ - 1] &= bit(last) | (bit(last) - 1);
  return set;
}

size_t ColumnSet::size() const {
  size_t total = 0;
  for (uint32_t i = 0; i < count_; ++i) total += std::popcount(words()[i]);
  return total;
}

void ColumnSet::erase(ColumnId column) {
  if (!contains(column)) return;
  words()[(column / kWordBits) - first_word_] &= ~bit(column);
  trim();
}

ColumnSet& ColumnSet::operator&=(const ColumnSet& other) {
  for (uint32_t i = 0; i < count_; ++i) words()[i] &= other.word(first_word_ + i);
  trim();
  return *this;
}

ColumnSet& ColumnSet::operator-=(const ColumnSet& other) {
  for (uint32_t i = 0; i < count_; ++i) words()[i] &= ~other.word(first_word_ + i);
  trim();
  return *this;
}

void ColumnSet::reframe(uint32_t first, uint32_t end) {
  const uint32_t count = end - first;
  Storage storage{};
  uint64_t* target = storage.local;
  if (count > kInlineWords) target = storage.heap = new uint64_t[count];
  for (uint32_t i = 0; i < count; ++i) target[i] = word(first + i);
  if (on_heap()) delete[] storage_.heap;
  storage_ = storage;
  first_word_ = count == 0 ? 0 : first;
  count_ = count;
}

void ColumnSet::trim() {
  uint32_t first = first_word_;
  uint32_t end = end_word();
  while (first < end && word(first) == 0) ++first;
  while (first < end && word(end - 1) == 0) --end;
  if (end - first != count_) reframe(first, end);
}

void ColumnSet::detach() {
  const uint64_t* shared = storage_.heap;
  storage_.heap = new uint64_t[count_];
  std::copy_n(shared, count_, storage_.heap);
}

}  // namespace sextant
