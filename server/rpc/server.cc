#include "server/rpc/server.h"

#include <absl/base/no_destructor.h>
#include <absl/log/globals.h>
#include <absl/log/initialize.h>
#include <absl/log/log_entry.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <vector>

#include "grpc/health/v1/health.pb.h"
#include "optimizer/types/error.h"
#include "server/rpc/services.h"
#include "server/statistics/refresher.h"

namespace sextant::server {
namespace {

// gRPC and protobuf log what they also report to their caller.
class LibraryLog final : public absl::LogSink {
 public:
  void Send(const absl::LogEntry& entry) override {
    spdlog::debug("{}", absl::Utf8SafeCHexEscape(entry.text_message()));
  }
};

// The part of HOST:PORT before the colon. The libraries would take a bare port for every interface.
std::string host_of(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("\"", address, "\" is not HOST:PORT, such as 127.0.0.1:7470"));
  }
  return address.substr(0, colon);
}

}  // namespace

void start_logging(const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("sextant"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(level));
  static absl::NoDestructor<LibraryLog> library_log;
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  if (spdlog::should_log(spdlog::level::debug)) absl::AddLogSink(library_log.get());
}

struct Server::State {
  explicit State(const Options& options) : backend(options) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (rpc) {
      rpc->GetHealthCheckService()->Shutdown();
      rpc->Shutdown(std::chrono::system_clock::now() + kDrainTime);
    }
    backend.metrics.stop_serving();
  }

  Backend backend;
  std::optional<Refresher> refresher;
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::unique_ptr<grpc::Server> rpc;
};

Server::Server(const Options& options) {
  const std::string host = options.listen.empty() ? "" : host_of(options.listen);
  const std::string metrics_host = options.metrics.empty() ? "" : host_of(options.metrics);
  state_ = std::make_unique<State>(options);
  Backend& backend = state_->backend;
  int metrics_port = 0;
  if (!options.metrics.empty()) {
    metrics_port = backend.metrics.serve(options.metrics, [&] { return backend.read_gauges(); });
  }

  grpc::EnableDefaultHealthCheckService(true);
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  // Otherwise a second server would share the port, and half of the requests, without a word.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  int port = 0;
  if (!options.listen.empty()) {
    builder.AddListeningPort(options.listen, grpc::InsecureServerCredentials(), &port);
  }
  for (const auto make_service : {
           make_catalog_service,
           make_statistics_service,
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
  if (metrics_port != 0)
    spdlog::info("metrics at http://{}:{}/metrics", metrics_host, metrics_port);
  if (port != 0) spdlog::info("listening on {}:{}", host, port);
}

Server::~Server() = default;

std::shared_ptr<grpc::Channel> Server::channel(const grpc::ChannelArguments& arguments) {
  return state_->rpc->InProcessChannel(arguments);
}

}  // namespace sextant::server
