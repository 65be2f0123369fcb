#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>

#include <exception>
#include <string>
#include <string_view>

#include "server/call.h"
#include "server/rpc/reception.h"

namespace sextant::server {

// What every RPC does at its start and its end.
class Exchange {
 public:
  // `method` must be a string literal, since it is not copied.
  Exchange(Reception& reception, grpc::CallbackServerContext& context, std::string_view method);

  const Pools& pools() const { return reception_.pools; }
  Call& call() { return call_; }
  const Call& call() const { return call_; }

  // Authenticates and authorizes the caller, and counts the request as open. It must be called
  // before any work. Throws Unauthenticated, PermissionDenied or ResourceExhausted.
  void admit();
  // Counts and logs the outcome, and returns its gRPC status. It must be called exactly once.
  grpc::Status conclude(const std::exception_ptr& failure) const;

 private:
  void log_outcome(const grpc::Status& status, std::string_view code, double seconds) const;

  Reception& reception_;
  grpc::CallbackServerContext& context_;
  std::string_view method_;
  std::string request_id_;
  Call::Clock::time_point arrival_ = Call::Clock::now();
  Call call_;
  bool is_open_ = false;
};

}  // namespace sextant::server
