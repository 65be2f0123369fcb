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

// Tells the plan history of runs that Sextant had no say in. It does so once a second for each
// shape, on a thread of its own, so that no query waits for it.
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
  size_t bytes_ = 0;  // of those
  std::jthread thread_;
};

}  // namespace sextant::proxy
