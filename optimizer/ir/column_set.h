#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <span>

namespace sextant {

// The id of a column, which is unique within its query.
using ColumnId = uint32_t;
inline constexpr ColumnId kNoColumn = UINT32_MAX;

// A bitset that stores only the words from its lowest member to its highest, so that its size
// follows the spread of its members and not the size of the query.
class ColumnSet {
 public:
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = ColumnId;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = ColumnId;

    Iterator() = default;
    Iterator(const ColumnSet* set, uint32_t word)
        : set_(set), word_(word), bits_(set->word(word)) {}

    ColumnId operator*() const { return (word_ * kWordBits) + std::countr_zero(bits_); }
    Iterator& operator++() {
      bits_ &= bits_ - 1;
      while (bits_ == 0 && ++word_ < set_->end_word()) bits_ = set_->word(word_);
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const {
      return word_ == other.word_ && bits_ == other.bits_;
    }

   private:
    const ColumnSet* set_ = nullptr;
    uint32_t word_ = 0;
    uint64_t bits_ = 0;
  };

  ColumnSet() = default;
  ColumnSet(std::initializer_list<ColumnId> columns) : ColumnSet(std::span(columns)) {}
  explicit ColumnSet(std::span<const ColumnId> columns) {
    for (const ColumnId column : columns) insert(column);
  }
  static ColumnSet range(ColumnId first, size_t count);

  ColumnSet(const ColumnSet& other)
      : first_word_(other.first_word_), count_(other.count_), storage_(other.storage_) {
    if (on_heap()) detach();
  }
  ColumnSet(ColumnSet&& other) noexcept { swap(other); }
  ColumnSet& operator=(ColumnSet other) noexcept {
    swap(other);
    return *this;
  }
  ~ColumnSet() {
    if (on_heap()) delete[] storage_.heap;
  }

  bool empty() const { return count_ == 0; }
  size_t size() const;
  ColumnId front() const { return *begin(); }
  Iterator begin() const { return {this, first_word_}; }
  Iterator end() const { return {this, end_word()}; }

  bool contains(ColumnId column) const { return (word(column / kWordBits) & bit(column)) != 0; }
  bool contains(const ColumnSet& other) const {
    if (other.empty()) return true;
    if (other.first_word_ < first_word_ || other.end_word() > end_word()) return false;
    const uint64_t* own = words() + (other.first_word_ - first_word_);
    const uint64_t* theirs = other.words();
    for (uint32_t i = 0; i < other.count_; ++i) {
      if ((theirs[i] & ~own[i]) != 0) return false;
    }
    return true;
  }
  bool intersects(const ColumnSet& other) const {
    const uint32_t end = std::min(end_word(), other.end_word());
    for (uint32_t i = std::max(first_word_, other.first_word_); i < end; ++i) {
      if ((word(i) & other.word(i)) != 0) return true;
    }
    return false;
  }

  void insert(ColumnId column) {
    const uint32_t index = column / kWordBits;
    cover(index, index + 1);
    words()[index - first_word_] |= bit(column);
  }
  void erase(ColumnId column);

  ColumnSet& operator|=(const ColumnSet& other) {
    if (other.empty()) return *this;
    cover(other.first_word_, other.end_word());
    uint64_t* target = words() + (other.first_word_ - first_word_);
    for (uint32_t i = 0; i < other.count_; ++i) target[i] |= other.words()[i];
    return *this;
  }
  ColumnSet& operator&=(const ColumnSet& other);
  ColumnSet& operator-=(const ColumnSet& other);

  friend ColumnSet operator|(ColumnSet a, const ColumnSet& b) { return std::move(a |= b); }
  friend ColumnSet operator&(ColumnSet a, const ColumnSet& b) { return std::move(a &= b); }
  friend ColumnSet operator-(ColumnSet a, const ColumnSet& b) { return std::move(a -= b); }
  bool operator==(const ColumnSet& other) const {
    return first_word_ == other.first_word_ && count_ == other.count_ &&
           std::equal(words(), words() + count_, other.words(), std::equal_to{});
  }

 private:
  static constexpr uint32_t kWordBits = 64;
  static constexpr uint32_t kInlineWords = 3;

  union Storage {
    uint64_t local[kInlineWords];
    uint64_t* heap;
  };

  static uint64_t bit(ColumnId column) { return uint64_t{1} << (column % kWordBits); }
  bool on_heap() const { return count_ > kInlineWords; }
  uint64_t* words() { return on_heap() ? storage_.heap : storage_.local; }
  const uint64_t* words() const { return on_heap() ? storage_.heap : storage_.local; }
  uint32_t end_word() const { return first_word_ + count_; }
  uint64_t word(uint32_t index) const {
    return index - first_word_ < count_ ? words()[index - first_word_] : 0;
  }

  void swap(ColumnSet& other) noexcept {
    std::swap(first_word_, other.first_word_);
    std::swap(count_, other.count_);
    std::swap(storage_, other.storage_);
  }
  void cover(uint32_t first, uint32_t end) {
    if (empty() && end - first <= kInlineWords) {
      first_word_ = first;
      count_ = end - first;
      storage_ = {};
    } else if (empty()) {
      reframe(first, end);
    } else if (first < first_word_ || end > end_word()) {
      reframe(std::min(first, first_word_), std::max(end, end_word()));
    }
  }
  void reframe(uint32_t first, uint32_t end);
  void trim();
  void detach();

  // The first and the last of the stored words are never zero.
  uint32_t first_word_ = 0;
  uint32_t count_ = 0;
  Storage storage_{};
};

}  // namespace sextant
