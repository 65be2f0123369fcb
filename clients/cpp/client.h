#pragma once

#include <absl/status/statusor.h>
#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <memory>
#include <string>

#include "sextant/v1/catalog.grpc.pb.h"
#include "sextant/v1/planner.grpc.pb.h"
#include "sextant/v1/statistics.grpc.pb.h"

namespace sextant {

struct ClientOptions {
  // The time limit of a call, including its retries.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  // How many times to retry while the server is unreachable or busy.
  int retries = 3;
  std::shared_ptr<grpc::ChannelCredentials> credentials;  // null means no TLS
  std::string token;                                      // sent as a bearer token, unless empty
};

// A client for the calls that an engine makes. It is thread-safe. A failed call returns a status
// with the same code as gRPC's.
class Client {
 public:
  // Connects on the first call.
  explicit Client(const std::string& address, ClientOptions options = {});

  absl::StatusOr<v1::PlanResponse> plan(const v1::PlanRequest& request) const;
  // These declare the table or profile, replacing any of the same name.
  absl::StatusOr<v1::PutTableResponse> put_table(v1::Table table) const;
  absl::StatusOr<v1::PutProfileResponse> put_profile(v1::Profile profile) const;
  // Generates an idempotency key if the request has none, so that a retry cannot count rows twice.
  absl::StatusOr<v1::PushStatisticsResponse> push(v1::PushStatisticsRequest request) const;
  absl::StatusOr<v1::ReportRowsResponse> report_rows(const v1::ReportRowsRequest& request) const;

  // The channel, for making other calls through stubs of your own. Those calls must add the bearer
  // token themselves.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

 private:
  ClientOptions options_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::Planner::Stub> planner_;
  std::unique_ptr<v1::Catalog::Stub> catalog_;
  std::unique_ptr<v1::Statistics::Stub> statistics_;
};

}  // namespace sextant
