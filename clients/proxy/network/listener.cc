#include "clients/proxy/network/listener.h"

#include <absl/strings/strip.h>
#include <sys/resource.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <sstream>
#include <vector>

#include "clients/proxy/network/connection.h"
#include "optimizer/types/error.h"
#include "server/log.h"

namespace sextant::proxy {
namespace {

using asio::ip::tcp;

constexpr auto kTick = std::chrono::milliseconds(200);

tcp::endpoint endpoint_of(asio::io_context& events, std::string_view address) {
  const size_t colon = address.rfind(':');
  const std::string_view host =
      absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]");
  return *tcp::resolver(events).resolve(host, address.substr(colon + 1)).begin();
}

// Each client takes two descriptors.
void allow_many_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  (void)setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

struct Listener::State {
  explicit State(const Options& given)
      : options(given),
        endpoint(endpoint_of(events, given.listen)),
        rules(given, endpoint.address().is_loopback()),
        acceptor(events, endpoint) {}

  void accept() {
    is_accepting = true;
    acceptor.async_accept([this](const Failure& failure, tcp::socket socket) {
      is_accepting = false;
      if (failure) return;  // out of descriptors, for example; the next tick tries again
      // Some connections are accepted beyond the limit, to tell their clients that the proxy is
      // full, and to let cancel requests through.
      constexpr size_t kSpare = 256;
      if (site->connections.size() < options.max_connections + kSpare) {
        const auto connection = std::make_shared<Connection>(*site, Socket(std::move(socket)));
        site->connections.insert(connection);
        connection->start();
      }
      accept();
    });
  }

  void tick() {
    const Clock::time_point now = Clock::now();
    const double draining = site->is_draining ? seconds_since(drain_start) : 0;
    for (const auto& each : std::vector(site->connections.begin(), site->connections.end())) {
      each->tick(now);
      if (draining > options.drain_seconds) each->close_for_shutdown();
    }
    constexpr double kSecondsToPart = 2;
    if (site->is_draining &&
        (site->connections.empty() || draining > options.drain_seconds + kSecondsToPart))
      return events.stop();
    if (!is_accepting) accept();
    timer.expires_after(kTick);
    timer.async_wait([this](const Failure& failure) {
      if (!failure) tick();
    });
  }

  // Begins a graceful shutdown. The port stays open for cancel requests. A second signal ends the
  // process.
  void drain() {
    server::log(server::LogLevel::Info, "stopping");
    signals.clear();
    site->is_draining = true;
    drain_start = Clock::now();
  }

  const Options& options;
  std::optional<Site> site;  // outlives the handlers that `events` holds
  asio::io_context events{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};  // other threads only post
  tcp::endpoint endpoint;
  AccessRules rules;
  tcp::acceptor acceptor;
  asio::steady_timer timer{events};
  asio::signal_set signals{events};
  Clock::time_point drain_start;
  bool is_accepting = false;
};

Listener::Listener(const Options& options) try : state_(std::make_unique<State>(options)) {
  allow_many_descriptors();
} catch (const boost::system::system_error& failure) {
  throw Error(ErrorCode::Unavailable,
              "cannot listen on " + options.listen + ": " + failure.code().message());
}

Listener::~Listener() {
  if (state_->site) state_->site->connections.clear();
}

std::string Listener::address() const {
  return (std::ostringstream() << state_->acceptor.local_endpoint()).str();
}

void Listener::post(std::function<void()> job) { asio::post(state_->events, std::move(job)); }

void Listener::run(Shared& shared, UpstreamAddress upstream) {
  State& state = *state_;
  state.site.emplace(state.options, shared, std::move(state.rules), Upstream(std::move(upstream)));
  state.signals.add(SIGINT);
  state.signals.add(SIGTERM);
  state.signals.async_wait([&state](const Failure& failure, int /*signal*/) {
    if (!failure) state.drain();
  });
  state.tick();
  server::log(server::LogLevel::Info, "proxying on " + address());
  state.events.run();
}

}  // namespace sextant::proxy
