#pragma once

#include <grpcpp/support/status.h>

#include <exception>

namespace sextant::server {

// Converts an exception to a gRPC status, or null to OK. No other code maps errors to gRPC's codes.
grpc::Status status_of(const std::exception_ptr& failure);

}  // namespace sextant::server
