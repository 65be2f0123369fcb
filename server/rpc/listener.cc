#include "server/rpc/listener.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <arpa/inet.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <openssl/ssl.h>

#include "optimizer/types/error.h"

namespace sextant::server {
namespace {

bool is_loopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> 24U == IN_LOOPBACKNET);
}

// gRPC would start with bad files, and then fail every handshake.
void check_tls_files(const TlsFiles& files) {
  const auto require = [](int outcome, const std::string& fault) {
    if (outcome != 1) throw Error(ErrorCode::InvalidArgument, fault);
  };
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls(SSL_CTX_new(TLS_server_method()),
                                                              SSL_CTX_free);
  SSL_CTX_set_default_passwd_cb(tls.get(), [](char*, int, int, void*) { return 0; });
  require(SSL_CTX_use_certificate_chain_file(tls.get(), files.certificate.c_str()),
          "cannot read a certificate in PEM from " + files.certificate);
  const std::string wrong_key =
      "cannot read the certificate's key, in PEM and unencrypted, from " + files.key;
  require(SSL_CTX_use_PrivateKey_file(tls.get(), files.key.c_str(), SSL_FILETYPE_PEM), wrong_key);
  require(SSL_CTX_check_private_key(tls.get()), wrong_key);
  if (files.client_ca.empty()) return;
  require(SSL_CTX_load_verify_file(tls.get(), files.client_ca.c_str()),
          "cannot read a certificate in PEM from " + files.client_ca);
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

  check_tls_files(files);
  constexpr unsigned kSecondsBetweenReads = 1;
  grpc::experimental::TlsServerCredentialsOptions tls(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          files.key, files.certificate, files.client_ca, kSecondsBetweenReads));
  tls.watch_identity_key_cert_pairs();
  if (is_mutual) {
    tls.watch_root_certs();
    tls.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(tls);
}

}  // namespace sextant::server
