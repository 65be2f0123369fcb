#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

namespace sextant::server {

// While this object exists, each of the given signals calls `action` on a background thread. Once
// `action` returns false, the signals end the process as usual.
class SignalWatch {
 public:
  SignalWatch(std::initializer_list<int> signals, std::function<bool()> action);
  ~SignalWatch();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
