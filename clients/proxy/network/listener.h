#pragma once

#include <functional>
#include <memory>
#include <string>

#include "clients/proxy/network/options.h"
#include "clients/proxy/session/shared.h"

namespace sextant::proxy {

// Accepts clients, and runs the event loop that serves them all.
class Listener {
 public:
  // Throws if the address cannot be bound, or if the TLS options are wrong or missing for it. A
  // client that connects before run() waits.
  explicit Listener(const Options& options);
  ~Listener();

  std::string address() const;

  // Schedules the job on the event loop's thread. Any thread may call this.
  void post(std::function<void()> job);
  // Returns after SIGTERM or SIGINT, once each session has ended its transaction or the time to
  // drain is over.
  void run(Shared& shared, UpstreamAddress upstream);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::proxy
