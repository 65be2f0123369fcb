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
  std::chrono::milliseconds timeout = std::chrono::seconds(30);  // of a call with all its attempts
  int retries = 3;                                               // while the server is away or busy
  std::shared_ptr<grpc::ChannelCredentials> credentials;         // null: plain text
  std::string token;  // sent as a bearer token, unless empty
};

// The calls that an engine makes. Threads may share one. A status has gRPC's code.
class Client {
 public:
  // Connects on the first call.
  explicit Client(const std::string& address, ClientOptions options = {});

  absl::StatusOr<v1::PlanResponse> plan(const v1::PlanRequest& request) const;
  // These declare or replace.
  absl::StatusOr<v1::PutTableResponse> put_table(v1::Table table) const;
  absl::StatusOr<v1::PutProfileResponse> put_profile(v1::Profile profile) const;
  // Draws an idempotency key if there is none, so that a retry cannot count rows twice.
  absl::StatusOr<v1::PushStatisticsResponse> push(v1::PushStatisticsRequest request) const;
  absl::StatusOr<v1::ReportRowsResponse> report_rows(const v1::ReportRowsRequest& request) const;

  // For the stubs of any other call, which must add the token themselves.
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }

 private:
  ClientOptions options_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::Planner::Stub> planner_;
  std::unique_ptr<v1::Catalog::Stub> catalog_;
  std::unique_ptr<v1::Statistics::Stub> statistics_;
};

}  // namespace sextant
