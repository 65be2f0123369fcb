#include "server/rpc/listener.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <arpa/inet.h>

#include "optimizer/types/error.h"
#include "server/rpc/certificates.h"

namespace sextant::server {
namespace {

bool is_loopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET);
}

}  // namespace

std::string host_of(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port > UINT16_MAX) {
    throw Error(ErrorCode::InvalidArgument,
                absl::StrCat("\"", address, "\" is not HOST:PORT, such as 127.0.0.1:7470"));
  }
  return address.substr(0, colon);
}

std::shared_ptr<grpc::ServerCredentials> listener_credentials(const Options& options) {
  const TlsFiles& files = options.tls;
  const bool is_mutual = !files.client_ca.empty();
  if (files.certificate.empty() != files.key.empty() || (is_mutual && files.key.empty())) {
    throw Error(ErrorCode::InvalidArgument, "TLS needs both --tls-cert and --tls-key");
  }
  const bool is_protected = !files.key.empty() && (is_mutual || !options.access_file.empty());
  if (!is_protected && !options.insecure && !is_loopback(host_of(options.listen))) {
    throw Error(
        ErrorCode::InvalidArgument,
        absl::StrCat("other machines can reach ", options.listen,
                     "; give --tls-cert and --tls-key with --access-file or --tls-client-ca, "
                     "or else --insecure"));
  }
  if (files.key.empty()) return grpc::InsecureServerCredentials();

  return renewing_credentials(files);
}

}  // namespace sextant::server
