#include "server/signal_watch.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <thread>

namespace sextant::server {

struct SignalWatch::State {
  boost::asio::io_context events;
  boost::asio::signal_set signals{events};
  std::jthread thread;
};

SignalWatch::SignalWatch(std::initializer_list<int> signals, std::function<void()> action)
    : state_(std::make_unique<State>()) {
  for (const int signal : signals) state_->signals.add(signal);
  state_->signals.async_wait([state = state_.get(), action = std::move(action)](
                                 const boost::system::error_code& failure, int /*signal*/) {
    if (failure) return;
    state->signals.clear();
    action();
  });
  state_->thread = std::jthread([state = state_.get()] { state->events.run(); });
}

SignalWatch::~SignalWatch() { state_->events.stop(); }

}  // namespace sextant::server
