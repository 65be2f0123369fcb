#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/status.h>

#include <exception>
#include <string_view>

#include "server/backend.h"
#include "server/call.h"

namespace sextant::server {

// What every RPC does at its start and its end.
class Exchange {
 public:
  // `method` is a literal.
  Exchange(Backend& backend, const grpc::CallbackServerContext& context, std::string_view method);

  Backend& backend() const { return backend_; }
  Call& call() { return call_; }
  const Call& call() const { return call_; }

  // Counts and logs the outcome, and gives its status: the one place where errors become codes.
  grpc::Status conclude(const std::exception_ptr& failure) const;

 private:
  Backend& backend_;
  std::string_view method_;
  Call::Clock::time_point arrival_ = Call::Clock::now();
  Call call_;
};

}  // namespace sextant::server
