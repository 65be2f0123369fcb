#include "clients/proxy/network/connection.h"

#include <boost/asio/co_spawn.hpp>
#include <exception>
#include <utility>

#include "clients/proxy/protocol/backend.h"
#include "server/log.h"

namespace sextant::proxy {
namespace {

constexpr size_t kReadBytes = size_t{32} << 10U;
constexpr size_t kMostBacklog = size_t{64} << 10U;
constexpr double kGraceSeconds = 1;

}  // namespace

Connection::Connection(Site& site, Socket client)
    : site_(site),
      client_(std::move(client), outbox_.to_client),
      server_(Socket(client_.stream.socket().get_executor()), outbox_.to_server) {
  ++site_.shared.counters.connections;
  ++site_.shared.counters.open_connections;
}

Connection::~Connection() { --site_.shared.counters.open_connections; }

// Runs `action`. Any exception ends only this connection.
void Connection::guarded(const auto& action) {
  try {
    action();
  } catch (const FatalError& error) {
    ++site_.shared.counters.refused_connections;
    server::log(server::LogLevel::Debug, "closing a connection", {{"cause", error.what()}});
    part_with(error);
  } catch (const std::exception&) {
    close();
  }
  pump();
}

void Connection::start() {
  asio::co_spawn(client_.stream.socket().get_executor(), open(),
                 [self = shared_from_this()](const std::exception_ptr& failure) {
                   self->guarded([&] {
                     if (failure) std::rethrow_exception(failure);
                   });
                 });
}

asio::awaitable<void> Connection::open() {
  client_.stream.tune();
  const Greeting greeting = co_await read_greeting(client_.stream, site_.rules);
  if (greeting.code == frontend::kCancelRequest) co_return co_await pass_cancel_on(greeting.body);

  const bool may_plan = may_plan_for(greeting);
  if (site_.is_draining)
    throw FatalError(sqlstate::kCannotConnectNow, "the proxy is shutting down");
  if (site_.rules.needs_tls && client_.stream.tls() == nullptr)
    throw FatalError(sqlstate::kInvalidAuthorization, "the proxy takes only connections with TLS");
  if (site_.connections.size() > site_.options.max_connections)
    throw FatalError(sqlstate::kTooManyConnections, "the proxy has too many clients already");
  co_await site_.upstream.connect(server_.stream);
  if (state_ != State::LoggingIn) co_return;
  if (!co_await log_in(client_.stream, server_.stream, greeting, site_.rules)) {
    server_.stream.close();
    co_return enter(State::Parting);
  }
  relay_.emplace(site_.shared, outbox_, may_plan, [this] {
    const std::shared_ptr<Connection> self = shared_from_this();
    if (state_ == State::Relaying) guarded([this] { relay_->resume(); });
  });
  enter(State::Relaying);
}

// Forwards a cancel request. The client waits until this connection is closed, which happens only
// once PostgreSQL has acted, so the cancel cannot hit the client's next query.
asio::awaitable<void> Connection::pass_cancel_on(std::string key) {
  for (const std::shared_ptr<Connection>& each : site_.connections) {
    if (each->relay_ && each->relay_->cancel_key() == key) each->relay_->note_cancel();
  }
  co_await site_.upstream.cancel(server_.stream, std::move(key));
  close();
}

bool Connection::may_plan_for(const Greeting& greeting) const {
  constexpr uint32_t kMajorVersion = 3;
  if (greeting.code >> 16U != kMajorVersion)
    throw FatalError(sqlstate::kProtocolViolation, "unsupported frontend protocol");
  std::map<std::string, std::string> parameters = frontend::read_startup(greeting.body);
  const std::string& database = parameters["database"];
  return (database.empty() ? parameters["user"] : database) == site_.upstream.database() &&
         !parameters.contains("replication");
}

void Connection::pump() {
  if (state_ == State::Relaying) {
    if (site_.is_draining && relay_->is_idle()) return close_for_shutdown();
    start_write(server_);
    if (server_.has_ended) enter(State::Parting);
  }
  if (state_ != State::Relaying && state_ != State::Parting) return;
  start_write(client_);

  if (state_ == State::Parting) {
    if (client_.backlog() == 0 && client_.has_ended) return close();
    if (client_.backlog() == 0) client_.stream.stop_writing();
    // Keep reading: closing a socket with unread bytes would reset it, and lose our last message.
    return start_read(client_);
  }
  if (client_.is_broken) return abandon();
  if (client_.has_ended && !relay_->has_work() && client_.backlog() + server_.backlog() == 0)
    return close();
  if (server_.backlog() < kMostBacklog && relay_->takes_client_bytes()) start_read(client_);
  if (client_.backlog() < kMostBacklog) start_read(server_);
}

void Connection::start_read(Side& side) {
  if (side.is_reading || side.has_ended) return;
  side.is_reading = true;
  if (!side.space) side.space = std::make_unique_for_overwrite<char[]>(kReadBytes);
  side.stream.start_read(
      asio::buffer(side.space.get(), kReadBytes),
      [this, self = shared_from_this(), &side](const Failure& failure, size_t size) {
        side.is_reading = false;
        side.has_ended = failure.failed();
        guarded([&] {
          if (state_ != State::Relaying) return;
          has_moved_ = true;
          const std::string_view bytes(side.space.get(), size);
          &side == &client_ ? relay_->from_client(bytes) : relay_->from_server(bytes);
        });
      });
}

void Connection::start_write(Side& side) {
  if (side.is_broken) side.unsent.clear();
  if (side.unsent.empty() || !side.sending.empty()) return;
  side.unsent.erase(0, side.stream.try_write(side.unsent));
  if (side.unsent.empty()) return;
  side.sending.swap(side.unsent);
  side.stream.start_write(asio::buffer(side.sending), [this, self = shared_from_this(), &side](
                                                          const Failure& failure, size_t /*size*/) {
    side.sending.clear();
    side.is_broken = failure.failed();
    has_moved_ = true;
    pump();
  });
}

void Connection::tick(Clock::time_point now) {
  if (std::exchange(has_moved_, false)) active_at_ = now;
  const double quiet = std::chrono::duration<double>(now - active_at_).count();
  const bool has_stalled = quiet > site_.options.stall_seconds;
  if (state_ != State::Relaying) {
    const bool has_parted = state_ == State::Parting && client_.backlog() == 0;
    if (has_stalled || (has_parted && quiet > kGraceSeconds)) close();
    return;
  }
  if (site_.is_draining) pump();
  if (state_ != State::Relaying || quiet < kGraceSeconds) return;
  // A client that has shut down only its sending direction still gets its answers, until the
  // connection goes quiet.
  if (client_.has_ended && (has_stalled || client_.backlog() + server_.backlog() == 0))
    return abandon();
  if (has_stalled && client_.is_reading && relay_->awaits_client()) {
    return guarded(
        [] { throw FatalError(sqlstate::kProtocolViolation, "the rest of a message never came"); });
  }
  relay_->trim();
  for (std::string* bytes :
       {&client_.unsent, &client_.sending, &server_.unsent, &server_.sending}) {
    if (bytes->empty()) bytes->shrink_to_fit();
  }
}

void Connection::close_for_shutdown() {
  if (state_ != State::Relaying) return;
  const FatalError farewell(sqlstate::kShutdown,
                            "terminating connection, since the proxy is shutting down");
  if (!relay_->has_work()) {
    part_with(farewell);
    return pump();
  }
  tell(farewell);
  start_write(client_);
  abandon();
}

void Connection::enter(State state) {
  if (state_ == State::Closed) return;
  state_ = state;
  has_moved_ = true;
}

void Connection::tell(const FatalError& error) {
  if (!relay_ || relay_->can_interject())
    outbox_.to_client += backend::write_error("FATAL", error.sqlstate(), error.what());
}

void Connection::part_with(const FatalError& error) {
  tell(error);
  server_.stream.close();  // this rolls back any open transaction
  enter(State::Parting);
}

// Closes the connection, and cancels a running read. PostgreSQL would otherwise notice that its
// client has gone only when it had something to send. A write is left to finish, as it would be
// without the proxy.
void Connection::abandon() {
  if (!relay_->is_only_reading()) return close();
  enter(State::Canceling);
  client_.stream.close();
  const auto executor = client_.stream.socket().get_executor();
  asio::co_spawn(executor,
                 site_.upstream.cancel(canceller_.emplace(Socket(executor)), relay_->cancel_key()),
                 [self = shared_from_this()](const std::exception_ptr&) { self->close(); });
}

void Connection::close() {
  state_ = State::Closed;
  client_.stream.close();
  server_.stream.close();
  if (canceller_) canceller_->close();
  site_.connections.erase(shared_from_this());
}

}  // namespace sextant::proxy
