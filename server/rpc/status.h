#pragma once

#include <grpcpp/support/status.h>

#include <exception>

namespace sextant::server {

// The one place where errors become codes. OK for no failure.
grpc::Status status_of(const std::exception_ptr& failure);

}  // namespace sextant::server
