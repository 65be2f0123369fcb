#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "clients/proxy/protocol/backlog.h"
#include "clients/proxy/session/interception.h"
#include "clients/proxy/session/prepared.h"
#include "clients/proxy/session/reported_settings.h"

namespace sextant::proxy {

// The protocol logic of one session after its login. It takes and produces bytes, and has no
// socket.
//
// It forwards every message unchanged, and tracks just enough state to know when a query that
// Sextant may speed up can be given to an Interception. Until the Interception ends, the client's
// later messages wait.
class Relay {
 public:
  // `wake` is called when a plan has arrived, which may add to the outbox without any input.
  Relay(Shared& shared, Outbox& outbox, bool may_plan, std::function<void()> wake);

  // Both throw FatalError.
  void from_client(std::string_view bytes);
  void from_server(std::string_view bytes);
  // Continues the session after `wake` was called.
  void resume();
  void note_cancel();
  // Gives back the memory that large messages have needed.
  void trim();

  bool takes_client_bytes() const { return from_client_.size() <= 2 * Splitter::kLongestWhole; }
  // Whether the client has sent part of a message while nothing else is under way. During a COPY or
  // a pipeline a partial message is not a stall, since libpq sends only full buffers.
  bool awaits_client() const;
  // Whether the proxy can send a message of its own, because no message to the client is half sent.
  bool can_interject() const { return server_messages_.is_between_messages(); }
  bool is_idle() const;
  bool has_work() const { return interception_ || !backlog_.is_empty(); }
  // Whether PostgreSQL is running only statements that read, and the client has not sent Terminate.
  bool is_only_reading() const;
  // The process id and secret key that identify this session in a cancel request.
  const std::string& cancel_key() const { return cancel_key_; }

 private:
  enum class Decision : uint8_t { Forward, Wait };

  void read_client();
  Decision consider(const Piece& piece, std::string_view following);
  Decision consider(const Glance& glance, const Piece& piece, std::string_view following);
  ClientQuery query_of(const Piece& piece, uint64_t shape) const;
  Decision intercept(const Piece& piece, std::string_view following, uint64_t shape);
  void observe(const Piece& piece, uint64_t shape);
  void forward(const Piece& piece);
  Backlog::Request request_for(const Piece& piece);

  void pass_to_client(const Piece& piece);
  void end_interception();

  Shared& shared_;
  Outbox& outbox_;
  bool may_plan_;
  std::function<void()> wake_;

  std::string from_client_;
  std::string from_server_;
  Splitter client_messages_{Sender::Client};
  Splitter server_messages_{Sender::Server};
  PreparedStatements statements_;
  Backlog backlog_;
  ReportedSettings settings_;
  std::string cancel_key_;
  bool has_terminated_ = false;

  // What is known of the statement that the next Query or Execute runs.
  Backlog::Request next_run_;
  bool is_considered_ = false;
  bool is_draining_ = false;  // a Flush has asked for the responses that are still due

  std::shared_ptr<Interception> interception_;
  // The length of the intercepted messages, which start `from_client_`.
  size_t intercepted_bytes_ = 0;
  std::set<std::string, std::less<>> form_portals_;
};

}  // namespace sextant::proxy
