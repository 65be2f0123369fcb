#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <optional>

#include "optimizer/types/error.h"

namespace sextant::server {

// Whether the answer to a request is still wanted. Any thread may use it.
class Call {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Call(std::optional<Clock::time_point> deadline = {}) : deadline_(deadline) {}

  std::optional<Clock::time_point> deadline() const { return deadline_; }
  void cancel() { cancelled_ = true; }

  // Throws DeadlineExceeded or Cancelled if the work should stop.
  void check() const {
    if (deadline_ && Clock::now() >= *deadline_) {
      throw Error(ErrorCode::DeadlineExceeded, "the request's deadline has passed");
    }
    if (cancelled_) throw Error(ErrorCode::Cancelled, "the request was cancelled");
  }

 private:
  std::optional<Clock::time_point> deadline_;
  std::atomic<bool> cancelled_ = false;
};

// What `work` threw, or null.
template <typename Work>
std::exception_ptr attempt(const Work& work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace sextant::server
