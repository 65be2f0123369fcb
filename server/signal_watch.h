#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

namespace sextant::server {

// While it lives, the first of these signals to arrive calls `action`, on a thread of its own.
// From then on, and afterwards, they end the process as usual.
class SignalWatch {
 public:
  SignalWatch(std::initializer_list<int> signals, std::function<void()> action);
  ~SignalWatch();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
