#pragma once

#include <absl/container/flat_hash_set.h>

#include <memory>
#include <optional>
#include <string>

#include "clients/proxy/network/login.h"
#include "clients/proxy/network/upstream.h"
#include "clients/proxy/session/relay.h"

namespace sextant::proxy {

class Connection;

// What all connections share.
struct Site {
  const Options& options;
  Shared& shared;
  AccessRules rules;
  Upstream upstream;
  absl::flat_hash_set<std::shared_ptr<Connection>> connections;
  bool is_draining = false;
};

// One client's socket and its own socket to PostgreSQL, with a Relay between them. For
// backpressure, neither socket is read while much data waits to be written to the other.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, Socket client);
  ~Connection();

  void start();
  // Checks the time-outs. The listener calls it several times a second.
  void tick(Clock::time_point now);
  void close_for_shutdown();

 private:
  enum class State : uint8_t {
    LoggingIn,
    Relaying,
    Parting,    // sending the client what is left, then waiting briefly for it to close
    Canceling,  // cancelling the query of a client that has disconnected
    Closed,
  };

  struct Side {
    Side(Socket socket, std::string& unsent) : stream(std::move(socket)), unsent(unsent) {}

    size_t backlog() const { return unsent.size() + sending.size(); }

    Stream stream;
    std::string& unsent;
    std::string sending;
    std::unique_ptr<char[]> space;  // the read buffer
    bool is_reading = false;
    bool has_ended = false;
    bool is_broken = false;  // a write has failed
  };

  asio::awaitable<void> open();
  asio::awaitable<void> pass_cancel_on(std::string key);
  bool may_plan_for(const Greeting& greeting) const;

  void pump();
  void start_read(Side& side);
  void start_write(Side& side);
  void guarded(const auto& action);

  void enter(State state);
  void tell(const FatalError& error);
  void part_with(const FatalError& error);
  void abandon();
  void close();

  Site& site_;
  Outbox outbox_;
  Side client_;
  Side server_;
  std::optional<Stream> canceller_;
  std::optional<Relay> relay_;
  State state_ = State::LoggingIn;
  // The time of the last tick that found bytes transferred or the state changed.
  Clock::time_point active_at_ = Clock::now();
  bool has_moved_ = false;
};

}  // namespace sextant::proxy
