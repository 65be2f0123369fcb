#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>
#include <string>

#include "server/options.h"

namespace sextant::server {

// The part of HOST:PORT before the colon. The libraries would take a bare port for every interface.
std::string host_of(const std::string& address);

// For the options' `listen`. Throws InvalidArgument if the TLS files are unusable, or if the
// address is open to other machines and unprotected. The result has to outlive the listener.
std::shared_ptr<grpc::ServerCredentials> listener_credentials(const Options& options);

}  // namespace sextant::server
