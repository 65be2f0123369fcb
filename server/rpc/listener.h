#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>
#include <string>

#include "server/options.h"

namespace sextant::server {

// Returns the host of HOST:PORT. Throws InvalidArgument for any other form of address, since the
// libraries would take a bare port to mean every interface.
std::string host_of(const std::string& address);

// Returns the credentials for listening on `options.listen`. Throws InvalidArgument if the TLS
// files are unusable, or if the address is open to other machines and unprotected. The result must
// outlive the listener.
std::shared_ptr<grpc::ServerCredentials> listener_credentials(const Options& options);

}  // namespace sextant::server
