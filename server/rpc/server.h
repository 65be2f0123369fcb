#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "server/options.h"

namespace grpc {
class Channel;
class ChannelArguments;
}  // namespace grpc

namespace sextant::server {

// Sends the program's log, and that of its libraries, to standard error. `level` is spdlog's.
void start_logging(const std::string& level);

// A running server.
class Server {
 public:
  static constexpr std::chrono::seconds kDrainTime{5};

  // Throws if the data directory or a port cannot be had.
  explicit Server(const Options& options);
  // Takes no more requests, and cancels those that have not ended after kDrainTime.
  ~Server();

  // Reaches the server without a socket.
  std::shared_ptr<grpc::Channel> channel(const grpc::ChannelArguments& arguments);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sextant::server
