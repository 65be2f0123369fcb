#include "server/rpc/server.h"

#include <absl/strings/str_cat.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <vector>

#include "grpc/health/v1/health.pb.h"
#include "optimizer/types/error.h"
#include "server/log.h"
#include "server/rpc/backend.h"
#include "server/rpc/listener.h"

namespace sextant::server {

struct Server::State {
  explicit State(const Options& options) : drain_seconds(options.drain_seconds), backend(options) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (rpc) {
      rpc->GetHealthCheckService()->Shutdown();
      const std::chrono::milliseconds drain(std::llround(drain_seconds * 1e3));
      rpc->Shutdown(std::chrono::system_clock::now() + drain);
    }
    backend.stop_serving_metrics();
  }

  std::shared_ptr<grpc::ServerCredentials> credentials;
  double drain_seconds;
  Backend backend;
  std::unique_ptr<Refresher> refresher;
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<grpc::Server> rpc;
};

Server::Server(const Options& options) {
  const std::string host = options.listen.empty() ? "" : host_of(options.listen);
  const std::string metrics_host = options.metrics.empty() ? "" : host_of(options.metrics);
  const auto credentials = options.listen.empty() ? nullptr : listener_credentials(options);
  state_ = std::make_unique<State>(options);
  Backend& backend = state_->backend;
  state_->credentials = credentials;
  if (credentials) backend.create_history_file();
  const int metrics_port = options.metrics.empty() ? 0 : backend.serve_metrics();

  grpc::EnableDefaultHealthCheckService(true);
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.max_request_bytes));
  // Keepalive pings detect clients that vanished without closing, whose work would otherwise go on.
  constexpr int kKeepaliveMillis = 60'000;
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  // Otherwise a second server would share the port, and silently take half of the requests.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  int port = 0;
  if (credentials) builder.AddListeningPort(options.listen, credentials, &port);
  state_->services = backend.make_services();
  for (const auto& service : state_->services) builder.RegisterService(service.get());
  state_->rpc = builder.BuildAndStart();
  if (!state_->rpc) {
    throw Error(ErrorCode::Unavailable,
                absl::StrCat("cannot listen on ", options.listen,
                             ": the port is in use, or the address is not this machine's"));
  }

  if (options.refresh_seconds > 0) state_->refresher = backend.start_refresher();
  if (metrics_port != 0) {
    log(LogLevel::Info,
        absl::StrCat("metrics at http://", metrics_host, ":", metrics_port, "/metrics"));
  }
  if (port != 0) log(LogLevel::Info, absl::StrCat("listening on ", host, ":", port));
}

Server::~Server() = default;

void Server::reload_access() { state_->backend.reload_access(); }

std::shared_ptr<grpc::Channel> Server::channel(const grpc::ChannelArguments& arguments) {
  return state_->rpc->InProcessChannel(arguments);
}

}  // namespace sextant::server
