#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "server/options.h"

namespace sextant::server {

// Returns TLS credentials that read their files again every second. If the files become unusable,
// as when a new certificate stands beside the old key, that is logged and the earlier contents stay
// in use. Throws InvalidArgument if the files are unusable from the start. The result must outlive
// the listener.
std::shared_ptr<grpc::ServerCredentials> renewing_credentials(const TlsFiles& files);

}  // namespace sextant::server
