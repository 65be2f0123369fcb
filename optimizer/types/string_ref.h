#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "optimizer/types/byte_block.h"

namespace sextant {

inline constexpr size_t kMaxStringBytes = size_t{1} << 28;

// Throws ResourceExhausted past kMaxStringBytes.
void check_string_size(size_t bytes);

// A 16-byte reference to a string. A string of up to 12 bytes is stored inline. A longer one is
// stored as its first four bytes and a pointer to the whole string, which the StringRef does not
// own. A StringRef of all zero bytes is the empty string.
class alignas(8) StringRef {
 public:
  static constexpr size_t kInlineBytes = 12;

  StringRef() = default;
  explicit StringRef(std::string_view text) : size_(static_cast<uint32_t>(text.size())) {
    if (text.size() <= kInlineBytes) {
      copy_short(text);
    } else {
      const char* pointer = text.data();
      std::memcpy(bytes_.data(), pointer, kPrefixBytes);
      std::memcpy(&bytes_[kPrefixBytes], static_cast<const void*>(&pointer), sizeof(pointer));
    }
  }

  size_t size() const { return size_; }
  bool is_inline() const { return size_ <= kInlineBytes; }
  // For an inline string, data() and view() point into this object, and must not outlive it.
  const char* data() const { return is_inline() ? bytes_.data() : load<const char*>(kPrefixBytes); }
  std::string_view view() const { return {data(), size_}; }

  // head() packs the size and the first four bytes. tail() is the rest of an inline string, padded
  // with zeros, or the pointer to a long one.
  uint64_t head() const { return size_ | (uint64_t{load<uint32_t>(0)} << 32); }
  uint64_t tail() const { return load<uint64_t>(kPrefixBytes); }

  friend bool operator==(const StringRef& a, const StringRef& b) {
    if (a.head() != b.head()) return false;
    return a.tail() == b.tail() || (!a.is_inline() && a.view() == b.view());
  }
  friend std::strong_ordering operator<=>(const StringRef& a, const StringRef& b) {
    const auto a_prefix = a.load<uint32_t>(0);
    const auto b_prefix = b.load<uint32_t>(0);
    if (a_prefix != b_prefix) return std::byteswap(a_prefix) <=> std::byteswap(b_prefix);
    return a.view() <=> b.view();
  }

 private:
  static constexpr size_t kPrefixBytes = 4;

  template <typename T>
  static T read(const char* bytes) {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
    return value;
  }
  template <typename T>
  T load(size_t offset) const {
    return read<T>(bytes_.data() + offset);
  }

  // Reads of a fixed size, which may overlap, are several times quicker than a memcpy of a size
  // that varies. Six bytes are read as bytes 0 to 3 and bytes 2 to 5.
  void copy_short(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    const size_t size = text.size();
    const auto byte = [&](size_t at) { return uint64_t{read<uint8_t>(&text[at])} << (8 * at); };
    const auto long_word = [&](size_t at) { return read<uint64_t>(&text[at]); };
    const auto word = [&](size_t at) { return uint64_t{read<uint32_t>(&text[at])}; };
    uint64_t low = 0;
    uint64_t high = 0;
    if (size >= 8) {
      low = long_word(0);
      high = word(size - 4) >> (8 * (kInlineBytes - size));
    } else if (size >= 4) {
      low = word(0) | (word(size - 4) << (8 * (size - 4)));
    } else if (size > 0) {
      low = byte(0) | byte(size / 2) | byte(size - 1);
    }
    const uint64_t rest = (low >> 32) | (high << 32);
    std::memcpy(bytes_.data(), &low, kPrefixBytes);
    std::memcpy(&bytes_[kPrefixBytes], &rest, sizeof(rest));
  }

  uint32_t size_ = 0;
  std::array<char, kInlineBytes> bytes_{};
};

// Holds the bytes of long strings, at addresses that stay fixed until it is cleared.
class StringHeap {
 public:
  StringHeap() = default;
  explicit StringHeap(std::pmr::memory_resource* memory) : memory_(memory) {}

  // Throws ResourceExhausted past kMaxStringBytes.
  char* allocate(size_t bytes) {
    if (blocks_.empty() || bytes > blocks_.back().size - used_) add_block(bytes);
    used_ += bytes;
    return static_cast<char*>(static_cast<void*>(blocks_.back().bytes.get())) + used_ - bytes;
  }
  StringRef store(std::string_view text) {
    if (text.size() <= StringRef::kInlineBytes) return StringRef(text);
    char* copy = allocate(text.size());
    text.copy(copy, text.size());
    return StringRef({copy, text.size()});
  }

  // Discards all the strings, but keeps the last block for reuse.
  void clear();
  size_t memory_bytes() const;

 private:
  struct Block {
    ByteBlock bytes;
    size_t size;
    size_t size_of_earlier_blocks;
  };

  void add_block(size_t bytes);

  std::pmr::memory_resource* memory_ = nullptr;
  std::vector<Block> blocks_;
  size_t used_ = 0;  // the bytes in use in the last block
};

}  // namespace sextant
