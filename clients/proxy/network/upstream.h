#pragma once

#include <boost/asio/ssl/context.hpp>

#include "clients/proxy/network/options.h"
#include "clients/proxy/network/stream.h"

namespace sextant::proxy {

// Opens connections to PostgreSQL for clients, using TLS according to libpq's sslmode. They present
// no client certificate, since it would authenticate them as the proxy's own account.
class Upstream {
 public:
  explicit Upstream(UpstreamAddress address);

  const std::string& database() const { return address_.database; }

  // Throws FatalError.
  asio::awaitable<void> connect(Stream& stream);
  // Sends a cancel request, and returns once PostgreSQL has acted on it.
  asio::awaitable<void> cancel(Stream& stream, std::string key);

 private:
  asio::awaitable<void> open(Stream& stream) const;
  asio::awaitable<void> secure(Stream& stream);

  UpstreamAddress address_;
  asio::ssl::context tls_{asio::ssl::context::tls_client};
};

}  // namespace sextant::proxy
