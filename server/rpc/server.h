#pragma once

#include <memory>

#include "server/options.h"

namespace grpc {
class Channel;
class ChannelArguments;
}  // namespace grpc

namespace sextant::server {

// A running server.
class Server {
 public:
  // Throws if the data directory cannot be opened, or a port cannot be bound.
  explicit Server(const Options& options);
  // Stops accepting requests, and cancels those that do not finish within `drain_seconds`.
  ~Server();

  // Reads the access file again. If it is invalid, this logs the error and changes nothing.
  void reload_access();

  // Returns an in-process channel, which reaches the server without a socket.
  std::shared_ptr<grpc::Channel> channel(const grpc::ChannelArguments& arguments);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
