#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <new>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "optimizer/catalog/limits.h"

namespace sextant {

// Memory that lives as long as one request. Throws ResourceExhausted past its limit.
class Arena {
 public:
  explicit Arena(size_t limit = Limits().planning_bytes) : limit_(limit) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void set_limit(size_t bytes) { limit_ = bytes; }
  // Counts memory that was allocated elsewhere against the arena's limit.
  void charge(size_t bytes);

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    T* object = new (allocate(sizeof(T))) T(std::forward<Args>(args)...);
    destroy_later(object, 1);
    return object;
  }

  template <typename Range, typename T = std::ranges::range_value_t<Range>>
  std::span<const T> copy(const Range& items) {
    const size_t count = std::ranges::size(items);
    if (count == 0) return {};
    T* first = static_cast<T*>(allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
    std::uninitialized_copy(std::ranges::begin(items), std::ranges::end(items), first);
    destroy_later(first, count);
    return {first, count};
  }

  template <typename T>
  std::span<const T> list(std::initializer_list<T> items) {
    return copy(items);
  }

  std::string_view copy_text(std::string_view text) {
    const auto bytes = copy(text);
    return {bytes.data(), bytes.size()};
  }

 private:
  static constexpr size_t kAlignment = alignof(std::max_align_t);

  struct Cleanup {
    void (*destroy)(void* first, size_t count);
    void* first;
    size_t count;
    const Cleanup* next;
  };

  void* allocate(size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > free_.size()) add_block(bytes);
    void* memory = free_.data();
    free_ = free_.subspan(bytes);
    return memory;
  }

  template <typename T>
  void destroy_later(T* objects, size_t count) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      const auto destroy = [](void* first, size_t n) { std::destroy_n(static_cast<T*>(first), n); };
      cleanups_ = new (allocate(sizeof(Cleanup))) Cleanup{destroy, objects, count, cleanups_};
    }
  }

  void add_block(size_t bytes);

  std::span<std::byte> free_;
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  const Cleanup* cleanups_ = nullptr;
  size_t reserved_ = 0;
  size_t limit_;
};

}  // namespace sextant
