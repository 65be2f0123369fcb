#pragma once

#include <boost/asio/ssl/context.hpp>
#include <optional>
#include <string>

#include "clients/proxy/network/options.h"
#include "clients/proxy/network/stream.h"

// The login phase of a session, up to AuthenticationOk. PostgreSQL authenticates the client, and
// the proxy forwards each challenge and response. The proxy reads nothing else from the client
// meanwhile, so that no query can slip in behind a login that it will refuse.

namespace sextant::proxy {

struct AccessRules {
  // Throws InvalidArgument if the TLS files are unusable, or if they are needed and missing.
  AccessRules(const Options& options, bool is_loopback);

  std::optional<asio::ssl::context> tls;
  bool needs_tls;
  // Whether to refuse a login that PostgreSQL accepts without a challenge. PostgreSQL sees the
  // proxy's address and user, so a `trust` or `peer` rule would admit anyone.
  bool needs_challenge;
};

// A client's startup message or cancel request: its first packet, after any requests to encrypt.
struct Greeting {
  uint32_t code = 0;  // the protocol's version, or kCancelRequest
  std::string body;
};

// These throw FatalError, or the error of a stream.
asio::awaitable<Greeting> read_greeting(Stream& client, AccessRules& rules);
// Gives whether PostgreSQL has accepted the client. Either way the client has been told.
asio::awaitable<bool> log_in(Stream& client, Stream& server, const Greeting& greeting,
                             const AccessRules& rules);

}  // namespace sextant::proxy
