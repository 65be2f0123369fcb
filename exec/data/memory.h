#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace sextant::exec {

inline void raise_to(std::atomic<size_t>& maximum, size_t value) {
  size_t seen = maximum;
  while (seen < value && !maximum.compare_exchange_weak(seen, value)) {
  }
}

// Counts bytes in use against a limit. Every charge also counts against the parent budget, as a
// query's memory counts against the server's. Threads may share a budget.
class MemoryBudget {
 public:
  // Optional callbacks. Before a charge is refused, `reclaim` is tried, and then `overdraft`.
  struct Relief {
    // Tries to free that many bytes, and returns whether it freed any.
    std::function<bool(size_t bytes)> reclaim;
    // Returns the number of bytes by which the current charge may exceed the limit.
    std::function<size_t()> overdraft;
    // Called for each charge that is granted, before charge() returns.
    std::function<void(size_t bytes)> granted;
  };

  // `owner` is a string literal, such as "query's", that names the limit in the out-of-memory
  // error.
  MemoryBudget(std::string_view owner, size_t limit, MemoryBudget* parent = nullptr,
               Relief relief = {})
      : owner_(owner), limit_(limit), parent_(parent), relief_(std::move(relief)) {}

  // Throws ResourceExhausted if the bytes do not fit, in which case nothing is charged.
  void charge(size_t bytes);
  void release(size_t bytes);

  size_t limit() const { return limit_; }
  const MemoryBudget* parent() const { return parent_; }
  size_t used() const { return used_; }
  size_t peak() const { return peak_; }

 private:
  std::string_view owner_;
  size_t limit_;
  MemoryBudget* parent_;
  Relief relief_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
};

// The bytes that one data structure has charged to a budget. The destructor releases them.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget, size_t bytes = 0) : budget_(&budget) { resize(bytes); }
  Reservation(Reservation&& other) noexcept
      : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Reservation() {
    if (bytes_ > 0) budget_->release(bytes_);
  }

  void resize(size_t bytes) {
    if (bytes > bytes_) budget_->charge(bytes - bytes_);
    if (bytes < bytes_) budget_->release(bytes_ - bytes);
    bytes_ = bytes;
  }
  void add(size_t bytes) { resize(bytes_ + bytes); }
  size_t bytes() const { return bytes_; }
  MemoryBudget& budget() const { return *budget_; }

 private:
  MemoryBudget* budget_;
  size_t bytes_ = 0;
};

// Grows `scratch` to at least `size` items, and returns its data. It never shrinks, so a steady
// stream of batches allocates nothing.
template <typename T>
T* room_for(std::vector<T>& scratch, size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

}  // namespace sextant::exec
