#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <optional>

#include "optimizer/catalog/dialect_id.h"
#include "optimizer/types/error.h"
#include "server/access/caller.h"

namespace sextant::server {

// Who has made a request, and whether its answer is still wanted. Any thread may cancel and check.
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

  Caller caller;
  // The request's SQL and dialect, for the log. They are set only once the text has parsed, since
  // only then can its literals be found and redacted. `sql` points into the request.
  mutable std::string_view sql;
  mutable DialectId dialect = kDefaultDialect;

 private:
  std::optional<Clock::time_point> deadline_;
  std::atomic<bool> cancelled_ = false;
};

// Runs `work`, and returns the exception that it threw, or null.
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
