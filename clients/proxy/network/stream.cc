#include "clients/proxy/network/stream.h"

#include <netinet/tcp.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <cstring>
#include <tuple>

namespace sextant::proxy {

void Stream::tune() {
  constexpr int kIdleSeconds = 60;
  constexpr int kProbeSeconds = 10;
  constexpr int kProbes = 6;
  // Errors are ignored, since a Unix-domain socket lacks the TCP options.
  const auto set = [this](int level, int option, int value) {
    (void)setsockopt(socket_.native_handle(), level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, kIdleSeconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, kProbeSeconds);
  set(IPPROTO_TCP, TCP_KEEPCNT, kProbes);
  socket_.non_blocking(true);
}

bool Stream::is_local() const {
  const auto peer = socket_.remote_endpoint();
  if (peer.protocol().family() == AF_UNIX) return true;
  asio::ip::tcp::endpoint address;
  std::memcpy(address.data(), peer.data(), peer.size());
  return address.address().is_loopback();
}

asio::awaitable<std::string> Stream::read(size_t size) {
  std::string bytes(size, '\0');
  if (tls_) {
    co_await asio::async_read(*tls_, asio::buffer(bytes), asio::use_awaitable);
  } else {
    co_await asio::async_read(socket_, asio::buffer(bytes), asio::use_awaitable);
  }
  co_return bytes;
}

asio::awaitable<void> Stream::write(std::string bytes) {
  if (tls_) {
    co_await asio::async_write(*tls_, asio::buffer(bytes), asio::use_awaitable);
  } else {
    co_await asio::async_write(socket_, asio::buffer(bytes), asio::use_awaitable);
  }
}

size_t Stream::try_write(std::string_view bytes) {
  Failure ignored;  // start_write() will hit the same error
  return tls_ ? 0 : socket_.write_some(asio::buffer(bytes), ignored);
}

void Stream::stop_writing() { (void)shutdown(socket_.native_handle(), SHUT_WR); }

void Stream::close() {
  Failure ignored;
  std::ignore = socket_.close(ignored);
}

}  // namespace sextant::proxy
