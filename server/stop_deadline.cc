#include "server/stop_deadline.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "server/log.h"

namespace sextant::server {

void StopDeadline::start(double drain_seconds) {
  // Extra time for cancelled requests to unwind, and for the catalog to close.
  constexpr double kGraceSeconds = 2;
  thread_ = std::jthread([drain_seconds](const std::stop_token& lifted) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(
        lock, lifted, std::chrono::duration<double>(drain_seconds + kGraceSeconds),
        [] { return false; });
    if (lifted.stop_requested()) return;
    // Logging may block on a pipe that nobody reads, in which case the alarm ends the process.
    alarm(1);
    log(LogLevel::Warning, "stopped, without waiting for work that would not end");
    std::_Exit(EXIT_SUCCESS);
  });
}

}  // namespace sextant::server
