#include "clients/proxy/network/upstream.h"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl/host_name_verification.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <filesystem>

#include "clients/proxy/protocol/frontend.h"
#include "clients/proxy/protocol/message.h"
#include "server/log.h"

namespace sextant::proxy {

Upstream::Upstream(UpstreamAddress address) : address_(std::move(address)) {
  SSL_CTX_set_min_proto_version(tls_.native_handle(), TLS1_2_VERSION);
  const std::string& roots = address_.root_certificates;
  std::error_code unreadable;
  if (roots == "system") {
    tls_.set_default_verify_paths();
  } else if (address_.ssl_mode.starts_with("verify") ||
             (address_.ssl_mode == "require" && std::filesystem::exists(roots, unreadable))) {
    tls_.load_verify_file(roots);
  } else {
    return;
  }
  tls_.set_verify_mode(asio::ssl::verify_peer);
}

asio::awaitable<void> Upstream::connect(Stream& stream) {
  try {
    co_await open(stream);
    stream.tune();
    const bool wants_tls = address_.ssl_mode != "disable" && address_.ssl_mode != "allow";
    if (wants_tls && !address_.host.starts_with('/')) co_await secure(stream);
  } catch (const boost::system::system_error& failure) {
    const std::string cause = failure.code().message();
    server::log(server::LogLevel::Warning, "cannot reach PostgreSQL", {{"cause", cause}});
    throw FatalError(sqlstate::kConnectionFailure, "the proxy cannot reach PostgreSQL: " + cause);
  }
}

asio::awaitable<void> Upstream::open(Stream& stream) const {
  if (address_.host.starts_with('/')) {
    const asio::local::stream_protocol::endpoint path(address_.host + "/.s.PGSQL." + address_.port);
    co_await stream.socket().async_connect(path, asio::use_awaitable);
    co_return;
  }
  asio::ip::tcp::resolver resolver(stream.socket().get_executor());
  const auto found =
      co_await resolver.async_resolve(address_.address.empty() ? address_.host : address_.address,
                                      address_.port, asio::use_awaitable);
  Failure failure = asio::error::host_not_found;
  for (const auto& each : found) {
    stream.close();
    std::tie(failure) = co_await stream.socket().async_connect(each.endpoint(),
                                                               asio::as_tuple(asio::use_awaitable));
    if (!failure) co_return;
    if (failure == asio::error::operation_aborted) break;
  }
  throw boost::system::system_error(failure);
}

asio::awaitable<void> Upstream::secure(Stream& stream) {
  co_await stream.write(without_type(Message(0).int32(frontend::kTlsRequest).finish()));
  if (co_await stream.read(1) != "S") {
    if (address_.ssl_mode == "prefer") co_return;
    throw FatalError(sqlstate::kConnectionFailure,
                     "PostgreSQL offers no TLS, which the proxy's sslmode requires");
  }
  auto& tls = stream.add_tls(tls_);
  SSL_set_tlsext_host_name(stream.tls(), address_.host.c_str());
  if (address_.ssl_mode == "verify-full")
    tls.set_verify_callback(asio::ssl::host_name_verification(address_.host));
  co_await tls.async_handshake(asio::ssl::stream_base::client, asio::use_awaitable);
}

asio::awaitable<void> Upstream::cancel(Stream& stream, std::string key) {
  co_await connect(stream);
  co_await stream.write(
      without_type(Message(0).int32(frontend::kCancelRequest).bytes(key).finish()));
  try {
    co_await stream.read(1);
  } catch (const boost::system::system_error&) {
    co_return;  // PostgreSQL answers a cancel request only by closing the connection
  }
}

}  // namespace sextant::proxy
