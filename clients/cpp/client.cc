#include "client.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <grpcpp/create_channel.h>

#include <algorithm>
#include <random>
#include <thread>
#include <utility>

namespace sextant {
namespace {

constexpr std::chrono::milliseconds kFirstPause(100);
constexpr std::chrono::milliseconds kLongestPause(2'000);

std::shared_ptr<grpc::Channel> open_channel(const std::string& address,
                                            const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  // By default a server that has come back may go unnoticed for two minutes.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, static_cast<int>(kFirstPause.count()));
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, static_cast<int>(kLongestPause.count()));
  return grpc::CreateCustomChannel(
      address, options.credentials ? options.credentials : grpc::InsecureChannelCredentials(),
      arguments);
}

// Whether the failure is transient. RESOURCE_EXHAUSTED may mean a full queue, which is worth a
// retry, or a limit that the query would only exceed again. The message tells them apart.
bool is_transient(const grpc::Status& status) {
  return status.error_code() == grpc::StatusCode::UNAVAILABLE ||
         (status.error_code() == grpc::StatusCode::RESOURCE_EXHAUSTED &&
          absl::EndsWith(status.error_message(), "try again later"));
}

// Retries after transient failures, so the request must be idempotent.
template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> call(const ClientOptions& options, Stub& stub,
                              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                           Response*),
                              const Request& request) {
  using Clock = std::chrono::system_clock;
  const Clock::time_point deadline = Clock::now() + options.timeout;
  std::chrono::milliseconds pause = kFirstPause;
  for (int retries = options.retries;; --retries) {
    grpc::ClientContext context;
    context.set_deadline(deadline);
    if (!options.token.empty()) context.AddMetadata("authorization", "Bearer " + options.token);
    Response response;
    const grpc::Status status = (stub.*method)(&context, request, &response);
    if (status.ok()) return response;
    if (!is_transient(status) || retries <= 0 || Clock::now() + pause >= deadline) {
      return absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                          status.error_message());
    }
    // Jitter keeps the clients of a restarted server from returning all at once.
    std::random_device random;
    std::this_thread::sleep_for(pause * std::uniform_real_distribution(0.7, 1.0)(random));
    pause = std::min(pause * 2, kLongestPause);
  }
}

}  // namespace

Client::Client(const std::string& address, ClientOptions options)
    : options_(std::move(options)),
      channel_(open_channel(address, options_)),
      planner_(v1::Planner::NewStub(channel_)),
      catalog_(v1::Catalog::NewStub(channel_)),
      statistics_(v1::Statistics::NewStub(channel_)) {}

absl::StatusOr<v1::PlanResponse> Client::plan(const v1::PlanRequest& request) const {
  return call(options_, *planner_, &v1::Planner::Stub::Plan, request);
}

absl::StatusOr<v1::PutTableResponse> Client::put_table(v1::Table table) const {
  v1::PutTableRequest request;
  *request.mutable_table() = std::move(table);
  return call(options_, *catalog_, &v1::Catalog::Stub::PutTable, request);
}

absl::StatusOr<v1::PutProfileResponse> Client::put_profile(v1::Profile profile) const {
  v1::PutProfileRequest request;
  *request.mutable_profile() = std::move(profile);
  return call(options_, *catalog_, &v1::Catalog::Stub::PutProfile, request);
}

absl::StatusOr<v1::PushStatisticsResponse> Client::push(v1::PushStatisticsRequest request) const {
  if (request.idempotency_key().empty()) {
    std::random_device random;
    request.set_idempotency_key(
        absl::StrCat(random(), "-", random(), "-", random(), "-", random()));
  }
  return call(options_, *statistics_, &v1::Statistics::Stub::PushStatistics, request);
}

absl::StatusOr<v1::ReportRowsResponse> Client::report_rows(
    const v1::ReportRowsRequest& request) const {
  return call(options_, *statistics_, &v1::Statistics::Stub::ReportRows, request);
}

}  // namespace sextant
