#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/support/channel_arguments.h>

#include <CLI/CLI.hpp>
#include <memory>
#include <string>

namespace sextant::cli {

// A client's flags for TLS and authentication.
struct CredentialFlags {
  bool tls = false;
  std::string ca;
  std::string certificate;
  std::string key;
  std::string token_file;

  // Each flag's name begins with `prefix`.
  void add_to(CLI::App& command, const std::string& prefix = "--");
};

// Every call on the channel carries the bearer token, if there is one.
std::shared_ptr<grpc::Channel> open_channel(const std::string& address,
                                            const CredentialFlags& flags,
                                            grpc::ChannelArguments arguments);

}  // namespace sextant::cli
