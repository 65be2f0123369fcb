#pragma once

#include <absl/container/flat_hash_map.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "clients/proxy/daemon/calls.h"
#include "sextant/v1/planner.pb.h"

namespace sextant::proxy {

// Reports the times of queries to the plan history when the proxy only observes (--observe). It
// sends each shape's runs once a second, on a thread of its own, so that no query waits for it.
class Observer {
 public:
  explicit Observer(Channel channel);

  // `request` is called for a shape's first run in each second.
  void note(uint64_t shape, double seconds, const std::function<v1::PlanRequest()>& request);

 private:
  struct Runs {
    v1::PlanRequest request;
    std::vector<double> seconds;
  };

  void run(const std::stop_token& stop);
  void report(Runs& runs) const;

  Channel channel_;
  std::mutex mutex_;
  absl::flat_hash_map<uint64_t, Runs> unreported_;
  size_t bytes_ = 0;  // the memory that `unreported_` holds
  std::jthread thread_;
};

}  // namespace sextant::proxy
