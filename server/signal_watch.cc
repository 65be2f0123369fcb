#include "server/signal_watch.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <thread>

namespace sextant::server {

struct SignalWatch::State {
  void wait() {
    signals.async_wait([this](const boost::system::error_code& failure, int /*signal*/) {
      if (failure) return;
      action() ? wait() : signals.clear();
    });
  }

  std::function<bool()> action;
  boost::asio::io_context events;
  boost::asio::signal_set signals{events};
  std::jthread thread;
};

SignalWatch::SignalWatch(std::initializer_list<int> signals, std::function<bool()> action)
    : state_(std::make_unique<State>(std::move(action))) {
  for (const int signal : signals) state_->signals.add(signal);
  state_->wait();
  state_->thread = std::jthread([state = state_.get()] { state->events.run(); });
}

SignalWatch::~SignalWatch() { state_->events.stop(); }

}  // namespace sextant::server
