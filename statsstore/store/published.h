#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace sextant {

// The latest of a series of immutable values. Threads may share it.
// std::atomic<std::shared_ptr> will not do: in libstdc++ 14 its load races with the next store.
template <typename T>
class Published {
 public:
  explicit Published(std::shared_ptr<const T> first = nullptr) : value_(std::move(first)) {}

  std::shared_ptr<const T> load() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

  // The previous value is destroyed outside the lock.
  void store(std::shared_ptr<const T> next) {
    const std::scoped_lock lock(mutex_);
    value_.swap(next);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const T> value_;
};

}  // namespace sextant
