#pragma once

#include <thread>

namespace sextant::server {

// Ends the process if the server has not stopped soon after its drain time, as when a thread never
// checks for cancellation or the disk hangs. That loses no more than `kill -9` does: every write is
// on disk before it is acknowledged. Destroying this object cancels the deadline.
class StopDeadline {
 public:
  void start(double drain_seconds);

 private:
  std::jthread thread_;
};

}  // namespace sextant::server
