#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/status.h>

#include <CLI/CLI.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clients/cli/channel.h"
#include "optimizer/catalog/settings.h"
#include "server/rpc/server.h"
#include "sextant/v1/types.pb.h"

namespace sextant::cli {

// The flags of every command that is a client.
struct ClientFlags {
  std::string server;
  std::string data_dir;
  std::vector<std::string> settings;  // NAME=VALUE
  CredentialFlags credentials;

  void add_to(CLI::App& command);
};

// Splits each NAME=VALUE. Throws InvalidArgument.
std::map<std::string, std::string> read_set_flags(const std::vector<std::string>& flags);

// A channel to a server, which may run inside this process, and the settings to send with requests.
class Connection {
 public:
  explicit Connection(const ClientFlags& flags);

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

  // Without a value, resets the setting to its default. Throws InvalidArgument for a bad name or
  // value, and then changes nothing.
  void set(std::string_view name, const std::optional<std::string>& value);
  // In the result, `now` is 0 unless the user has set it.
  Settings settings() const;
  void add_settings(google::protobuf::Map<std::string, std::string>& out) const;
  // Reads a table's name as SQL would, under the search path.
  v1::QualifiedName table_name(std::string_view written) const;

  // Throws an error with the status's message, unless the status is OK.
  void check(const grpc::Status& status) const;

  // One unary call, as in call(&v1::Planner::Stub::Plan, request). Throws if it fails.
  template <typename Stub, typename Request, typename Response>
  Response call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const std::type_identity_t<Request>& request) const {
    grpc::ClientContext context;
    Response response;
    check((Stub(channel_).*method)(&context, request, &response));
    return response;
  }

 private:
  std::string address_;
  std::map<std::string, std::string> settings_;
  std::optional<server::Server> own_server_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace sextant::cli
