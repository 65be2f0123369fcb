#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "server/options.h"

namespace sextant::server {

// TLS credentials that read their files again every second. Files that are unusable, such as a new
// certificate beside the old key, are logged and leave the earlier ones in use. Throws
// InvalidArgument if they are unusable from the start. The result has to outlive the listener.
std::shared_ptr<grpc::ServerCredentials> renewing_credentials(const TlsFiles& files);

}  // namespace sextant::server
