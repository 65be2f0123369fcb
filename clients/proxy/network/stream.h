#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <optional>
#include <string>

namespace sextant::proxy {

namespace asio = boost::asio;
using Socket = asio::generic::stream_protocol::socket;
using Failure = boost::system::error_code;

// A socket that can be upgraded to TLS.
class Stream {
 public:
  explicit Stream(Socket socket) : socket_(std::move(socket)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  Socket& socket() { return socket_; }
  // Turns on TCP_NODELAY, so that small messages go out at once, and keepalives, which detect a
  // vanished peer.
  void tune();
  bool is_local() const;

  asio::ssl::stream<Socket&>& add_tls(asio::ssl::context& context) {
    return tls_.emplace(socket_, context);
  }
  SSL* tls() { return tls_ ? tls_->native_handle() : nullptr; }

  // These transfer exactly the given number of bytes, with no read-ahead, or throw.
  asio::awaitable<std::string> read(size_t size);
  asio::awaitable<void> write(std::string bytes);

  void start_read(asio::mutable_buffer space, auto done) {
    tls_ ? tls_->async_read_some(space, std::move(done))
         : socket_.async_read_some(space, std::move(done));
  }
  void start_write(asio::const_buffer bytes, auto done) {
    tls_ ? asio::async_write(*tls_, bytes, std::move(done))
         : asio::async_write(socket_, bytes, std::move(done));
  }
  // Writes what it can without blocking, which saves a turn of the event loop. Returns the number
  // of bytes written, which is always 0 under TLS.
  size_t try_write(std::string_view bytes);

  void stop_writing();
  void close();

 private:
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
};

}  // namespace sextant::proxy
