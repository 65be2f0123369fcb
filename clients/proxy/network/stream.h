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

// A connection that may come to have TLS.
class Stream {
 public:
  explicit Stream(Socket socket) : socket_(std::move(socket)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  Socket& socket() { return socket_; }
  // Sends small messages at once, and notices a peer that has vanished.
  void tune();
  bool is_local() const;

  asio::ssl::stream<Socket&>& add_tls(asio::ssl::context& context) {
    return tls_.emplace(socket_, context);
  }
  SSL* tls() { return tls_ ? tls_->native_handle() : nullptr; }

  // These read no more than they are asked to, and throw if they cannot.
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
  // Gives how many could be written without waiting, which spares a turn of the event loop.
  size_t try_write(std::string_view bytes);

  void stop_writing();
  void close();

 private:
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
};

}  // namespace sextant::proxy
