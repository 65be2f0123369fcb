#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

namespace sextant::server {

// While it lives, each of these signals calls `action` on a thread of its own, until that returns
// false. From then on they end the process as usual.
class SignalWatch {
 public:
  SignalWatch(std::initializer_list<int> signals, std::function<bool()> action);
  ~SignalWatch();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
