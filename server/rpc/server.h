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
  // Throws if the data directory or a port cannot be had.
  explicit Server(const Options& options);
  // Takes no more requests, and cancels those that have not ended in the time to drain.
  ~Server();

  // A file with a fault is logged, and changes nothing.
  void reload_access();

  // Reaches the server without a socket.
  std::shared_ptr<grpc::Channel> channel(const grpc::ChannelArguments& arguments);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
