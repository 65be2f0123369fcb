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
#include "server/rpc/listener.h"
#include "server/rpc/services.h"
#include "server/statistics/refresher.h"
#include "sextant/v1/admin.pb.h"
#include "sextant/v1/catalog.pb.h"
#include "sextant/v1/history.pb.h"
#include "sextant/v1/planner.pb.h"
#include "sextant/v1/query.pb.h"
#include "sextant/v1/statistics.pb.h"

namespace sextant::server {

namespace {

void add_methods_to(Metrics& metrics) {
  for (const google::protobuf::Descriptor* message : {
           v1::BackupRequest::descriptor(),
           v1::PutTableRequest::descriptor(),
           v1::PushStatisticsRequest::descriptor(),
           v1::ReportRunRequest::descriptor(),
           v1::PlanRequest::descriptor(),
           v1::ExecuteRequest::descriptor(),
       }) {
    const google::protobuf::ServiceDescriptor& service = *message->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) {
      metrics.add_method(absl::StrCat(service.name(), ".", service.method(i)->name()));
    }
  }
}

}  // namespace

struct Server::State {
  explicit State(const Options& options) : backend(options) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (rpc) {
      rpc->GetHealthCheckService()->Shutdown();
      const std::chrono::milliseconds drain(std::llround(backend.options.drain_seconds * 1e3));
      rpc->Shutdown(std::chrono::system_clock::now() + drain);
    }
    backend.metrics.stop_serving();
  }

  std::shared_ptr<grpc::ServerCredentials> credentials;
  Backend backend;
  std::optional<Refresher> refresher;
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
  add_methods_to(backend.metrics);
  if (credentials) backend.history_file.create();
  int metrics_port = 0;
  if (!options.metrics.empty()) {
    metrics_port = backend.metrics.serve(options.metrics, [&] { return backend.read_gauges(); });
  }

  grpc::EnableDefaultHealthCheckService(true);
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(static_cast<int>(options.max_request_bytes));
  // Finds the clients that vanished without a word, whose work would go on.
  constexpr int kKeepaliveMillis = 60'000;
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  // Otherwise a second server would share the port, and half of the requests, without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  int port = 0;
  if (credentials) builder.AddListeningPort(options.listen, credentials, &port);
  for (const auto make_service : {
           make_admin_service,
           make_catalog_service,
           make_statistics_service,
           make_history_service,
           make_planner_service,
           make_query_service,
       }) {
    builder.RegisterService(state_->services.emplace_back(make_service(backend)).get());
  }
  state_->rpc = builder.BuildAndStart();
  if (!state_->rpc) {
    throw Error(ErrorCode::Unavailable,
                absl::StrCat("cannot listen on ", options.listen,
                             ": the port is in use, or the address is not this machine's"));
  }

  if (options.refresh_seconds > 0) state_->refresher.emplace(backend);
  if (metrics_port != 0) {
    log(LogLevel::Info,
        absl::StrCat("metrics at http://", metrics_host, ":", metrics_port, "/metrics"));
  }
  if (port != 0) log(LogLevel::Info, absl::StrCat("listening on ", host, ":", port));
}

Server::~Server() = default;

void Server::reload_access() {
  Backend& backend = state_->backend;
  if (backend.options.access_file.empty()) return;
  try {
    backend.keyring.store(std::make_shared<const Keyring>(backend.options.access_file));
    log(LogLevel::Info, "reloaded the access file");
  } catch (const Error& error) {
    log(LogLevel::Error, "kept the old access file", {{"error", error.what()}});
  }
}

std::shared_ptr<grpc::Channel> Server::channel(const grpc::ChannelArguments& arguments) {
  return state_->rpc->InProcessChannel(arguments);
}

}  // namespace sextant::server
